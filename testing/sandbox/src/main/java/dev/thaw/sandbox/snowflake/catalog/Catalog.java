package dev.thaw.sandbox.snowflake.catalog;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.sandbox.process.PrivateFiles;
import dev.thaw.sandbox.snowflake.syntax.Definition.Grant;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every object that outlives a session, under its full name. Each change replaces one file. */
public final class Catalog {
    /** The grants are null until the first one changes. */
    private record Contents(
            List<Entry> entries,
            List<Table> tables,
            @Nullable List<Grant> grants) {}

    /** ACCOUNTADMIN has these in Snowflake. The sandbox's own role is given them, so that it can do everything. */
    private static final List<Grant> FIRST_GRANTS = Stream.of("ACCOUNTADMIN", "SYSADMIN")
            .flatMap(role -> Stream.of("MASKING", "ROW ACCESS", "PROJECTION", "AGGREGATION")
                    .map(kind -> Grant.onAccount("APPLY " + kind + " POLICY", role)))
            .toList();

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file;
    private volatile Contents contents;

    public Catalog(Path file) throws IOException {
        this.file = file;
        this.contents = Files.exists(file)
                ? JSON.readValue(file.toFile(), Contents.class)
                : new Contents(List.of(), List.of(), null);
    }

    public List<Table> tables() {
        return contents.tables();
    }

    public List<Entry> entries(ObjectKind kind) {
        return contents.entries().stream().filter(entry -> entry.kind() == kind).toList();
    }

    public Optional<Table> table(Name name) {
        return tables().stream().filter(table -> table.name().equals(name)).findFirst();
    }

    public Optional<Entry> entry(ObjectKind kind, Name name) {
        return entries(kind).stream().filter(entry -> entry.name().equals(name)).findFirst();
    }

    public List<Grant> grantsTo(String role) {
        return grants().stream().filter(grant -> grant.role().equals(role)).toList();
    }

    /** Whether the role has a privilege on the account, itself or through the roles granted to it. */
    public boolean holds(String role, String privilege) {
        return rolesUnder(role).stream()
                .flatMap(one -> grantsTo(one).stream())
                .anyMatch(grant -> grant.privilege().equals(privilege));
    }

    /** The role itself, and those whose privileges it has. */
    public Set<String> rolesUnder(String role) {
        Set<String> seen = new HashSet<>(List.of(role, "PUBLIC", role.equals("ACCOUNTADMIN") ? "SYSADMIN" : role));
        Deque<String> waiting = new ArrayDeque<>(seen);
        while (!waiting.isEmpty()) {
            for (Grant grant : grantsTo(waiting.remove())) {
                if (grant.on().equals("ROLE") && seen.add(grant.name())) {
                    waiting.add(grant.name());
                }
            }
        }
        return seen;
    }

    public List<Grant> grantsOn(Securable object) {
        return grants().stream()
                .filter(grant -> object.id().equals(grant.objectId()))
                .toList();
    }

    public synchronized void grant(Grant grant) {
        save(new Contents(
                contents.entries(),
                tables(),
                Stream.concat(grants().stream(), Stream.of(grant)).distinct().toList()));
    }

    public synchronized void revoke(Grant grant) {
        save(new Contents(contents.entries(), tables(), without(grants(), grant::equals)));
    }

    private List<Grant> grants() {
        return Objects.requireNonNullElse(contents.grants(), FIRST_GRANTS);
    }

    public synchronized void add(Entry entry) {
        save(Stream.concat(contents.entries().stream(), Stream.of(entry)).toList(), tables());
    }

    /** Takes the place of the table with the same name, and of an earlier definition of the same table. */
    public synchronized void put(Table table) {
        List<Table> others = without(
                tables(), it -> it.name().equals(table.name()) || it.id().equals(table.id()));
        save(
                contents.entries(),
                Stream.concat(others.stream(), Stream.of(table)).toList());
    }

    /** Both take the other's name in one step. */
    public synchronized void swap(Table one, Table other, long time) {
        save(
                contents.entries(),
                tables().stream()
                        .map(table -> table.equals(one)
                                ? one.withName(other.name()).withAlterationTime(time)
                                : table.equals(other)
                                        ? other.withName(one.name()).withAlterationTime(time)
                                        : table)
                        .toList());
    }

    public synchronized void replace(Entry entry, Entry changed) {
        save(
                contents.entries().stream()
                        .map(each -> each.equals(entry) ? changed : each)
                        .toList(),
                tables());
    }

    public synchronized void remove(Table table) {
        save(contents.entries(), without(tables(), table::equals));
    }

    /** Removes an entry with all that is inside it, and returns the tables among that. */
    public synchronized List<Table> remove(Entry entry) {
        boolean container = entry.kind() == ObjectKind.DATABASE || entry.kind() == ObjectKind.SCHEMA;
        Predicate<Name> inside = name -> container && name.startsWith(entry.name());
        List<Table> removed =
                tables().stream().filter(table -> inside.test(table.name())).toList();
        save(
                without(contents.entries(), it -> it.equals(entry) || inside.test(it.name())),
                without(tables(), removed::contains));
        return removed;
    }

    private static <T> List<T> without(List<T> all, Predicate<T> unwanted) {
        return all.stream().filter(unwanted.negate()).toList();
    }

    private void save(List<Entry> entries, List<Table> tables) {
        save(new Contents(entries, tables, contents.grants()));
    }

    private void save(Contents changed) {
        try {
            PrivateFiles.write(file, JSON.writeValueAsString(changed));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        contents = changed;
    }
}

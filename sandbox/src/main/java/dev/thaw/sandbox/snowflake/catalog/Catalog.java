package dev.thaw.sandbox.snowflake.catalog;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.sandbox.process.PrivateFiles;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Every object that outlives a session, under its full name. Each change replaces one file. */
public final class Catalog {
    private record Contents(List<Entry> entries, List<Table> tables) {}

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file;
    private volatile Contents contents;

    public Catalog(Path file) throws IOException {
        this.file = file;
        this.contents =
                Files.exists(file) ? JSON.readValue(file.toFile(), Contents.class) : new Contents(List.of(), List.of());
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
        Contents changed = new Contents(entries, tables);
        try {
            PrivateFiles.write(file, JSON.writeValueAsString(changed));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        contents = changed;
    }
}

package dev.thaw.sandbox.snowflake.session;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Catalog;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The catalogue as a session sees it: from its current schema, without what its role may not see, and with its temporary tables in front. */
public final class Namespace {
    public static final String INFORMATION_SCHEMA = "INFORMATION_SCHEMA";

    private final Catalog catalog;
    private final Privileges privileges;
    private final Map<Name, Table> temporary = new HashMap<>();
    private volatile List<String> current = List.of();

    Namespace(Catalog catalog, Privileges privileges) {
        this.privileges = privileges;
        this.catalog = catalog;
    }

    public @Nullable String database() {
        return current.isEmpty() ? null : current.get(0);
    }

    public @Nullable String schema() {
        return current.size() < 2 ? null : current.get(1);
    }

    public Name current() {
        return new Name(current);
    }

    /** Moves to a database or a schema, given by its full name. */
    public void use(Name name) {
        requireContainer(name);
        Name publicSchema = Name.of(name.parts().get(0), "PUBLIC");
        boolean toPublic = name.parts().size() == 1
                && catalog.entry(ObjectKind.SCHEMA, publicSchema).isPresent();
        current = toPublic ? publicSchema.parts() : name.parts();
    }

    /** Does the work as if the given schema were the current one, which is how the names in a view are read. */
    public <T> T within(Name schema, Supplier<T> work) {
        List<String> before = current;
        current = schema.parts();
        try {
            return work.get();
        } finally {
            current = before;
        }
    }

    /** Completes a name from the current database and schema. */
    public Name qualify(ObjectKind kind, Name name) {
        int length = switch (kind) {
            case DATABASE -> 1;
            case SCHEMA -> 2;
            default -> 3;
        };
        int missing = length - name.parts().size();
        if (missing < 0) {
            throw SnowflakeException.notFound("Object", name);
        }
        if (missing > current.size()) {
            throw new SnowflakeException("090105", "22000", """
                    Cannot perform operation. This session does not have a current %1$s. \
                    Call 'USE %1$s', or use a qualified name.""".formatted(current.isEmpty() ? "DATABASE" : "SCHEMA"));
        }
        List<String> parts = new ArrayList<>(current.subList(0, missing));
        parts.addAll(name.parts());
        return new Name(parts);
    }

    /** Fails unless the database, and the schema if the name has one, exist. */
    public void requireContainer(Name name) {
        Name database = Name.of(name.parts().get(0));
        if (findEntry(ObjectKind.DATABASE, database).isEmpty()) {
            throw SnowflakeException.notFound("Database", database);
        }
        if (name.parts().size() > 1
                && !name.last().equals(INFORMATION_SCHEMA)
                && findEntry(ObjectKind.SCHEMA, name).isEmpty()) {
            throw SnowflakeException.notFound("Schema", name);
        }
    }

    public Optional<Table> findTable(Name name) {
        Name full = qualify(ObjectKind.TABLE, name);
        requireContainer(full.parent());
        return findTemporary(full).or(() -> catalog.table(full).filter(this::sees));
    }

    public Optional<Entry> findEntry(ObjectKind kind, Name name) {
        return catalog.entry(kind, qualify(kind, name)).filter(this::sees);
    }

    public List<Entry> entries(ObjectKind kind) {
        return catalog.entries(kind).stream().filter(this::sees).toList();
    }

    private boolean sees(Entry entry) {
        return privileges.sees(Securable.of(entry));
    }

    private boolean sees(Table table) {
        return privileges.sees(Securable.of(table));
    }

    public Optional<Table> findTemporary(Name fullName) {
        return Optional.ofNullable(temporary.get(fullName));
    }

    public Table table(Name name) {
        return findTable(name).orElseThrow(() -> SnowflakeException.notFound("Table", name));
    }

    public List<Table> tables() {
        return Stream.concat(catalog.tables().stream().filter(this::sees), temporary.values().stream())
                .toList();
    }

    public void put(Table table) {
        if (table.temporary()) {
            temporary.values().removeIf(other -> other.id().equals(table.id()));
            temporary.put(table.name(), table);
        } else {
            catalog.put(table);
        }
    }

    public void remove(Table table) {
        if (table.temporary()) {
            temporary.remove(table.name());
        } else {
            catalog.remove(table);
        }
    }
}

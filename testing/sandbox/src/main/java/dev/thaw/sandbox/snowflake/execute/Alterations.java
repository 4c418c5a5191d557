package dev.thaw.sandbox.snowflake.execute;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Rule;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.catalog.TableOptions;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.storage.TableStore;
import dev.thaw.sandbox.snowflake.syntax.Definition;
import dev.thaw.sandbox.snowflake.syntax.Definition.Alteration;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.translate.Translator;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out a table's new definition. Only a new or wider column touches the rows. */
final class Alterations {
    private final Session session;
    private final Translator translator;

    Alterations(Session session, Translator translator) {
        this.session = session;
        this.translator = translator;
    }

    Table apply(Table table, List<Alteration> alterations) {
        Table altered = table;
        for (Alteration alteration : alterations) {
            altered = apply(altered, alteration);
        }
        for (Rule.Check check : altered.rules(Rule.Check.class)) {
            requireColumnsOf(check, table, altered);
        }
        return altered;
    }

    private void requireColumnsOf(Rule.Check check, Table before, Table after) {
        try {
            translator.violations(after, check, "SELECT 1");
        } catch (SnowflakeException e) {
            throw before.rules().contains(check)
                    ? SnowflakeException.unsupported("dropping or renaming a column that a CHECK constraint names")
                    : e;
        }
    }

    private Table apply(Table table, Alteration alteration) {
        if (alteration instanceof Definition.SetOptions set) {
            return setOptions(table, set.options());
        }
        if (alteration instanceof Definition.AddColumn add) {
            return add.ifNotExists() && table.findColumn(add.column().name()).isPresent()
                    ? table
                    : addColumn(table, Column.of(add.column()));
        }
        if (alteration instanceof Definition.DropColumn drop) {
            return drop.ifExists() && table.findColumn(drop.name()).isEmpty()
                    ? table
                    : dropColumn(table, table.column(drop.name()));
        }
        if (alteration instanceof Definition.RenameColumn rename) {
            requireFree(table, rename.to());
            return replace(table, table.column(rename.from()).withName(rename.to()));
        }
        if (alteration instanceof Definition.RetypeColumn retype) {
            return widen(table, table.column(retype.name()), retype.type());
        }
        if (alteration instanceof Definition.AllowNulls nulls) {
            Column column = table.column(nulls.column()).withNullable(nulls.allowed());
            requireValues(table, column, column.id() + " IS NULL");
            return replace(table, column);
        }
        if (alteration instanceof Definition.RenameTable rename) {
            Name name = session.namespace().qualify(ObjectKind.TABLE, rename.to());
            if (session.namespace().findTable(name).isPresent()) {
                throw SnowflakeException.alreadyExists(name);
            }
            return table.withName(name);
        }
        return changeRules(table, alteration);
    }

    private Table changeRules(Table table, Alteration alteration) {
        if (alteration instanceof Definition.AddKey key) {
            return with(
                    table,
                    key.columns().stream()
                            .map(name -> new Rule.KeyColumn(table.column(name).id(), key.primary())));
        }
        if (alteration instanceof Definition.RefreshFrom from) {
            return with(table, Stream.of(new Rule.Refreshed(from.query(), from.incrementally())));
        }
        if (alteration instanceof Definition.AddCheck check) {
            String name = Objects.requireNonNullElseGet(check.name(), () -> "SYS_CONSTRAINT_" + UUID.randomUUID());
            if (findCheck(table, name).isPresent()) {
                throw SnowflakeException.alreadyExists(name);
            }
            return with(table, Stream.of(new Rule.Check(name, check.clause())));
        }
        if (alteration instanceof Definition.DropCheck drop) {
            Rule check = findCheck(table, drop.name())
                    .orElseThrow(() -> SnowflakeException.notFound("CHECK constraint", drop.name()));
            return without(table, check::equals);
        }
        if (alteration instanceof Definition.AttachPolicy attach) {
            Name name = session.namespace().qualify(attach.kind(), attach.policy());
            if (session.account().catalog().entry(attach.kind(), name).isEmpty()) {
                throw SnowflakeException.notFound(Definitions.label(attach.kind()), name);
            }
            String column = columnId(table, attach.column());
            return with(
                    withoutPolicy(table, attach.kind(), column),
                    Stream.of(new Rule.Policy(attach.kind(), name, column)));
        }
        if (alteration instanceof Definition.DetachPolicy detach) {
            return withoutPolicy(table, detach.kind(), columnId(table, detach.column()));
        }
        return with(table, Stream.of(new Rule.Stored(((Definition.StoreAs) alteration).kind())));
    }

    private Table setOptions(Table table, Map<String, String> changes) {
        long now = session.account().transactions().tick();
        TableOptions options = table.options();
        for (Map.Entry<String, String> change : changes.entrySet()) {
            options = options.with(change.getKey(), change.getValue(), now);
        }
        return table.withOptions(options);
    }

    private Table addColumn(Table table, Column column) {
        requireFree(table, column.name());
        if (String.valueOf(column.defaultValue()).startsWith("IDENTITY ")) {
            throw SnowflakeException.unsupported("adding an identity column");
        }
        if (column.defaultValue() == null) {
            requireValues(table, column, "true");
        }
        store(table).addColumn(session.connection(), column, translator.defaultValue(table, column));
        return table.withColumns(
                Stream.concat(table.columns().stream(), Stream.of(column)).toList());
    }

    private static Table dropColumn(Table table, Column column) {
        if (table.columns().size() == 1) {
            throw SnowflakeException.compilation("002109", "42601", "Cannot drop the only column of a table.");
        }
        return without(
                        table,
                        rule -> rule instanceof Rule.Policy policy
                                && column.id().equals(policy.columnId()))
                .withColumns(table.columns().stream()
                        .filter(other -> !other.equals(column))
                        .toList());
    }

    private Table widen(Table table, Column column, DataType to) {
        DataType from = column.type();
        if (from.kind() != to.kind() || from.scale() != to.scale() || from.size() > to.size()) {
            throw SnowflakeException.compilation(
                    "002108", "22000", "cannot change column " + column.name() + " from type " + from + " to " + to);
        }
        if (!from.storage().equals(to.storage())) {
            store(table).retypeColumn(session.connection(), column.withType(to));
        }
        return replace(table, column.withType(to));
    }

    /** Refuses a {@code NOT NULL} column if a row meets the condition under which it would have no value. */
    private void requireValues(Table table, Column column, String isNull) {
        String rows = store(table).rowsAt(session.account().transactions().now(), null);
        if (!column.nullable()
                && session.connection().queryLong("SELECT count(*) FROM (" + rows + ") WHERE " + isNull) > 0) {
            throw new SnowflakeException("100072", "22000", "NULL result in a non-nullable column " + column.name());
        }
    }

    private TableStore store(Table table) {
        return session.account().storage().of(table);
    }

    private static Optional<Rule.Check> findCheck(Table table, String name) {
        return table.rules(Rule.Check.class).stream()
                .filter(check -> check.name().equals(name))
                .findFirst();
    }

    private static void requireFree(Table table, String name) {
        if (table.findColumn(name).isPresent()) {
            throw SnowflakeException.compilation("001430", "42601", "column '" + name + "' already exists");
        }
    }

    private static @Nullable String columnId(Table table, @Nullable String name) {
        return name == null ? null : table.column(name).id();
    }

    private static Table replace(Table table, Column changed) {
        return table.withColumns(table.columns().stream()
                .map(column -> column.id().equals(changed.id()) ? changed : column)
                .toList());
    }

    private static Table with(Table table, Stream<? extends Rule> rules) {
        return table.withRules(
                Stream.<Rule>concat(table.rules().stream(), rules).distinct().toList());
    }

    private static Table without(Table table, Predicate<Rule> unwanted) {
        return table.withRules(table.rules().stream().filter(unwanted.negate()).toList());
    }

    private static Table withoutPolicy(Table table, ObjectKind kind, @Nullable String columnId) {
        return without(
                table,
                rule -> rule instanceof Rule.Policy policy
                        && policy.kind() == kind
                        && Objects.equals(policy.columnId(), columnId));
    }
}

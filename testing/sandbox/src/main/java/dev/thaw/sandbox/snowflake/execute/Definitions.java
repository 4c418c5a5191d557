package dev.thaw.sandbox.snowflake.execute;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Catalog;
import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.listing.Rows;
import dev.thaw.sandbox.snowflake.session.Account;
import dev.thaw.sandbox.snowflake.session.Namespace;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition;
import dev.thaw.sandbox.snowflake.syntax.Definition.IfExists;
import dev.thaw.sandbox.snowflake.syntax.Definition.Lifetime;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.translate.Relation;
import dev.thaw.sandbox.snowflake.translate.Translator;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the statements that change the catalogue. Its monitor makes each check and change one step. */
final class Definitions {
    private final Session session;
    private final Account account;
    private final Catalog catalog;
    private final Namespace namespace;
    private final Translator translator;
    private final Grants grants;

    Definitions(Session session, List<Expression> binds) {
        this.session = session;
        this.account = session.account();
        this.catalog = account.catalog();
        this.namespace = session.namespace();
        this.translator = new Translator(session, binds, false);
        this.grants = new Grants(session);
    }

    Rows execute(Definition definition) {
        if (definition instanceof Definition.CreateTable create) {
            return createTable(create);
        }
        if (definition instanceof Definition.Refresh refresh) {
            new DerivedObjects(session).refresh(namespace.table(refresh.dynamicTable()));
            return Executor.SUCCESS;
        }
        synchronized (catalog) {
            if (definition instanceof Definition.Swap swap) {
                catalog.swap(
                        owned(swap.table()),
                        owned(swap.other()),
                        account.transactions().tick());
                return Executor.SUCCESS;
            }
            if (definition instanceof Definition.TrackView track) {
                Entry view = entry(ObjectKind.VIEW, track.view());
                session.privileges().requireOwnership(Securable.of(view));
                catalog.replace(
                        view,
                        new DerivedObjects(session)
                                .track(view)
                                .withAlterationTime(account.transactions().tick()));
                return Executor.SUCCESS;
            }
            if (definition instanceof Definition.Create create) {
                return create(create);
            }
            if (definition instanceof Definition.AlterTag alter) {
                return alterTag(alter);
            }
            if (definition instanceof Definition.GrantOn change) {
                grants.change(change);
                return Executor.SUCCESS;
            }
            if (definition instanceof Definition.GrantToRole change) {
                return changeGrant(change);
            }
            return definition instanceof Definition.Drop drop ? drop(drop) : alter((Definition.AlterTable) definition);
        }
    }

    private Rows create(Definition.Create create) {
        ObjectKind kind = create.kind();
        Name name = namespace.qualify(kind, create.name());
        if (kind != ObjectKind.DATABASE) {
            namespace.requireContainer(name.parent());
        }
        Optional<Entry> existing = catalog.entry(kind, name);
        if (keeps(existing.isPresent(), create.ifExists(), name)) {
            return alreadyThere(name);
        }
        grants.requireCreation(kind.name().replace('_', ' '), name, existing.map(Securable::of));
        if (kind == ObjectKind.VIEW) {
            keeps(catalog.table(name).isPresent(), IfExists.FAIL, name);
            namespace.within(name.parent(), () -> translator.query(Parser.query(create.body())));
        }
        DerivedObjects derived = new DerivedObjects(session);
        String body = kind == ObjectKind.STREAM
                ? derived.trackTable(Parser.name(create.body())).toString()
                : create.body();
        long now = account.transactions().tick();
        long createdAt = existing.filter(old -> create.ifExists() == IfExists.ALTER)
                .map(Entry::createdAt)
                .orElse(now);
        Entry entry = new Entry(kind, name, session.role(), createdAt, body, create.options()).withAlterationTime(now);
        Entry whole = kind == ObjectKind.VIEW && "TRUE".equals(create.options().get("CHANGE_TRACKING"))
                ? derived.track(entry)
                : entry;
        if (kind == ObjectKind.VIEW && existing.isPresent()) {
            catalog.replace(existing.get(), whole);
        } else {
            existing.ifPresent(this::remove);
            catalog.add(whole);
        }
        grants.applyFuture(Securable.of(whole));
        if (kind == ObjectKind.DATABASE) {
            catalog.add(new Entry(ObjectKind.SCHEMA, Name.of(name.last(), "PUBLIC"), session.role(), now, ""));
        }
        if (kind == ObjectKind.DATABASE || kind == ObjectKind.SCHEMA) {
            namespace.use(name);
        }
        return created(kind, name);
    }

    /** The table is filled before the catalogue has it, so that the one it replaces can be read meanwhile. */
    private Rows createTable(Definition.CreateTable create) {
        Name name = namespace.qualify(ObjectKind.TABLE, create.name());
        if (keeps(occupant(name, create.lifetime()).isPresent(), create.ifExists(), name)) {
            return alreadyThere(name);
        }
        if (create.lifetime() != Lifetime.TEMPORARY) {
            grants.requireCreation("TABLE", name, catalog.table(name).map(Securable::of));
        }
        Relation rows = create.query() == null ? null : translator.query(create.query());
        Table table = define(create, name, rows);
        account.storage().create(table);
        try {
            if (rows != null) {
                new Writes(session, List.of()).add(table, translator.insert(table, List.of(), rows));
                session.commit();
            }
            return publish(table, create.ifExists());
        } catch (RuntimeException e) {
            account.storage().drop(table);
            throw e;
        }
    }

    private Table define(Definition.CreateTable create, Name name, @Nullable Relation rows) {
        List<Definition.ColumnDefinition> definitions = create.columns().isEmpty() && rows != null
                ? rows.fields().stream().map(Definitions::columnFor).toList()
                : create.columns();
        List<Column> columns = definitions.stream().map(Column::of).toList();
        if (columns.stream().map(Column::name).distinct().count() < columns.size()) {
            throw SnowflakeException.compilation("002025", "42S21", "duplicate column name");
        }
        Table table = Table.create(name, create.lifetime(), session.role(), columns);
        // Translating a default now refuses a bad one now, and not at the first insert.
        columns.forEach(column -> translator.defaultValue(table, column));
        return new Alterations(session, translator).apply(table, create.details());
    }

    private Rows publish(Table table, IfExists ifExists) {
        Optional<Table> replaced;
        synchronized (catalog) {
            replaced = occupant(table.name(), table.lifetime());
            if (keeps(replaced.isPresent(), ifExists, table.name())) {
                account.storage().drop(table);
                return alreadyThere(table.name());
            }
            if (!table.temporary()) {
                grants.applyFuture(Securable.of(table));
            }
            namespace.put(table.withCreationTime(account.transactions().tick()));
        }
        replaced.ifPresent(account.storage()::drop);
        return created(ObjectKind.TABLE, table.name());
    }

    /** A temporary table may share its name with a permanent one, which it then hides. */
    private Optional<Table> occupant(Name name, Lifetime lifetime) {
        namespace.requireContainer(name.parent());
        keeps(catalog.entry(ObjectKind.VIEW, name).isPresent(), IfExists.FAIL, name);
        return lifetime == Lifetime.TEMPORARY ? namespace.findTemporary(name) : catalog.table(name);
    }

    private Rows drop(Definition.Drop drop) {
        Name name = namespace.qualify(drop.kind(), drop.name());
        boolean found;
        if (drop.kind() == ObjectKind.TABLE) {
            Optional<Table> table = namespace.findTable(name);
            table.map(Securable::of).ifPresent(session.privileges()::requireOwnership);
            table.ifPresent(namespace::remove);
            table.ifPresent(account.storage()::drop);
            found = table.isPresent();
        } else {
            Optional<Entry> entry = namespace.findEntry(drop.kind(), name);
            entry.map(Securable::of).ifPresent(session.privileges()::requireOwnership);
            entry.ifPresent(this::remove);
            found = entry.isPresent();
        }
        if (!found && !drop.ifExists()) {
            throw SnowflakeException.notFound(label(drop.kind()), name);
        }
        return Rows.status(
                found
                        ? name.last() + " successfully dropped."
                        : "Drop statement executed successfully (" + name.last() + " already dropped).");
    }

    private Rows alter(Definition.AlterTable alter) {
        if (!alter.ifExists() || namespace.findTable(alter.name()).isPresent()) {
            namespace.put(new Alterations(session, translator)
                    .apply(owned(alter.name()), alter.alterations())
                    .withAlterationTime(account.transactions().tick()));
        }
        return Executor.SUCCESS;
    }

    private Table owned(Name name) {
        Table table = namespace.table(name);
        session.privileges().requireOwnership(Securable.of(table));
        return table;
    }

    private Rows alterTag(Definition.AlterTag alter) {
        Entry tag = entry(ObjectKind.TAG, alter.name());
        String policy = alter.policy() == null
                ? ""
                : entry(ObjectKind.MASKING_POLICY, alter.policy()).name().toString();
        catalog.remove(tag);
        catalog.add(new Entry(tag.kind(), tag.name(), tag.owner(), tag.createdAt(), policy));
        return Executor.SUCCESS;
    }

    private Rows changeGrant(Definition.GrantToRole change) {
        if (change.granted()) {
            catalog.grant(change.grant());
        } else {
            catalog.revoke(change.grant());
        }
        return Executor.SUCCESS;
    }

    private Entry entry(ObjectKind kind, Name given) {
        Name name = namespace.qualify(kind, given);
        return catalog.entry(kind, name).orElseThrow(() -> SnowflakeException.notFound(label(kind), name));
    }

    private void remove(Entry entry) {
        catalog.remove(entry).forEach(account.storage()::drop);
    }

    /** Whether an existing object stays, or a failure if the statement did not expect one. */
    private static boolean keeps(boolean exists, IfExists ifExists, Name name) {
        if (exists && ifExists == IfExists.FAIL) {
            throw SnowflakeException.alreadyExists(name);
        }
        return exists && ifExists == IfExists.KEEP;
    }

    private static Definition.ColumnDefinition columnFor(Field field) {
        DataType type = field.type().kind() == Kind.NULL ? DataType.TEXT : field.type();
        return new Definition.ColumnDefinition(field.name(), type, true, null, null);
    }

    private static Rows created(ObjectKind kind, Name name) {
        return Rows.status(label(kind) + " " + name.last() + " successfully created.");
    }

    private static Rows alreadyThere(Name name) {
        return Rows.status(name.last() + " already exists, statement succeeded.");
    }

    static String label(ObjectKind kind) {
        return kind.name().charAt(0)
                + kind.name().substring(1).toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}

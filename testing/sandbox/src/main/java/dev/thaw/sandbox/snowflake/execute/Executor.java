package dev.thaw.sandbox.snowflake.execute;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.listing.Listings;
import dev.thaw.sandbox.snowflake.listing.Rows;
import dev.thaw.sandbox.snowflake.session.Namespace;
import dev.thaw.sandbox.snowflake.session.Parameters;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Statement;
import dev.thaw.sandbox.snowflake.syntax.Statement.TransactionControl;
import dev.thaw.sandbox.snowflake.translate.Translator;
import dev.thaw.sandbox.snowflake.translate.ViewExpansion;
import java.util.List;

/** Runs a statement in a session. */
public final class Executor {
    static final Rows SUCCESS = Rows.status("Statement executed successfully.");

    private final Session session;
    private final List<Binding> bindings;

    public Executor(Session session, List<Binding> bindings) {
        this.session = session;
        this.bindings = bindings;
    }

    /** Whether a batch of the statement may come as one request. */
    public static boolean takesArrays(Statement statement) {
        return statement instanceof Statement.Insert insert
                && Writes.onlyRow(insert).isPresent();
    }

    public Outcome execute(Statement statement) {
        if (statement instanceof Statement.Select select) {
            return new Outcome.ToRun(new Translator(session, Writes.singles(bindings), false).query(select.query()));
        }
        return new Outcome.Done(run(statement));
    }

    /** The columns of the result, with nothing run. */
    public Rows describe(Statement statement) {
        if (statement instanceof Statement.Select select) {
            return new Rows(
                    new Translator(session, List.of(), true)
                            .query(select.query())
                            .fields(),
                    List.of());
        }
        return new Rows(SUCCESS.fields(), List.of());
    }

    private Rows run(Statement statement) {
        if (statement instanceof Statement.Insert insert) {
            requireNotDynamic(insert.table());
            return new Writes(session, bindings).insert(insert);
        }
        if (statement instanceof Statement.Change change) {
            requireNotDynamic(change.table());
            return new Writes(session, bindings).change(change);
        }
        if (statement instanceof Statement.OnStage onStage) {
            return new Stages(session).execute(onStage);
        }
        if (statement instanceof Statement.Show show) {
            return new Listings(session).show(show);
        }
        if (statement instanceof Statement.Describe describe) {
            return new Listings(session).describe(ViewExpansion.tableOrView(session, describe.table()));
        }
        if (statement instanceof Statement.Explain explain) {
            return new Listings(session).explain(ViewExpansion.tablesUnder(session, explain.table()));
        }
        if (statement instanceof Definition definition) {
            session.commit();
            return new Definitions(session, Writes.singles(bindings)).execute(definition);
        }
        if (statement instanceof Statement.Use use) {
            use(use);
        } else if (statement instanceof Statement.AlterSession alter) {
            alterSession(alter);
        } else if (statement instanceof Statement.AlterUser alter) {
            session.commit();
            change(session.account().userParameters(), alter.parameters());
        } else if (statement == TransactionControl.BEGIN) {
            session.begin();
        } else if (statement == TransactionControl.COMMIT) {
            session.commit();
        } else {
            session.rollBack();
        }
        return SUCCESS;
    }

    private void requireNotDynamic(Name table) {
        if (session.namespace().table(table).refreshed().isPresent()) {
            throw SnowflakeException.compilation(
                    "091902", "42601", "DML on the dynamic table '" + table + "' is not allowed.");
        }
    }

    private void use(Statement.Use use) {
        Namespace namespace = session.namespace();
        switch (use.kind()) {
            case "ROLE" -> session.useRole(use.name().last());
            case "WAREHOUSE" -> session.useWarehouse(use.name().last());
            default -> namespace.use(namespace.qualify(ObjectKind.valueOf(use.kind()), use.name()));
        }
    }

    private void alterSession(Statement.AlterSession alter) {
        if (alter.set().containsKey("AUTOCOMMIT")) {
            session.commit();
        }
        change(session.parameters(), alter);
    }

    private static void change(Parameters parameters, Statement.AlterSession alter) {
        alter.set().forEach(parameters::set);
        alter.unset().forEach(parameters::unset);
    }
}

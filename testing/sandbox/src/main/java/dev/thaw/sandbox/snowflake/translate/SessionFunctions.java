package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.types.DataType.TEXT;

import dev.thaw.sandbox.snowflake.session.Account;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.storage.Transaction;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Functions that ask about, or act on, the session and the account. They are evaluated as they are translated. */
final class SessionFunctions {
    @FunctionalInterface
    private interface Fact {
        @Nullable
        String of(Session session);
    }

    private SessionFunctions() {}

    static void defineIn(Functions functions) {
        define(functions, "CURRENT_ACCOUNT", session -> "SANDBOX");
        define(functions, "CURRENT_VERSION", session -> Account.VERSION);
        define(functions, "CURRENT_USER", Session::user);
        define(functions, "CURRENT_ROLE", Session::role);
        define(functions, "CURRENT_WAREHOUSE", Session::warehouse);
        define(functions, "CURRENT_DATABASE", session -> session.namespace().database());
        define(functions, "CURRENT_SCHEMA", session -> session.namespace().schema());
        define(functions, "CURRENT_SESSION", session -> Long.toString(session.id()));
        define(functions, "CURRENT_TRANSACTION", SessionFunctions::currentTransaction);
        functions.define("SYSTEM$LAST_CHANGE_COMMIT_TIME", 1, 1, SessionFunctions::lastChange);
        functions.define("SYSTEM$ABORT_TRANSACTION", 1, 1, SessionFunctions::abort);
    }

    private static void define(Functions functions, String name, Fact fact) {
        functions.define(
                name,
                0,
                0,
                call -> call.casts().cast(Sql.literal(fact.of(call.context().session())), TEXT));
    }

    private static @Nullable String currentTransaction(Session session) {
        Transaction transaction = session.transaction();
        return transaction == null ? null : Long.toString(transaction.id());
    }

    /** The manual promises no token for a hybrid table, so here its writes leave none. */
    private static Sql lastChange(Invocation call) {
        Session session = call.context().session();
        long time = ViewExpansion.tablesUnder(session, Parser.name(call.constantText(0))).stream()
                .mapToLong(table -> table.isStored("HYBRID")
                        ? table.createdAt()
                        : Math.max(
                                table.createdAt(),
                                session.account().storage().of(table).lastCommitTime()))
                .max()
                .orElse(0);
        return Sql.literal(Instant.ofEpochMilli(time)).as(DataType.INTEGER);
    }

    private static Sql abort(Invocation call) {
        if (call.context().describeOnly()) {
            return Sql.literal("");
        }
        long id = call.context().evaluate(call.get(0, DataType.INTEGER));
        boolean found = call.context().session().account().transactions().abort(id);
        return Sql.literal((found ? "Aborted transaction id: " : "Could not find transaction with id: ") + id);
    }
}

package dev.thaw.sandbox.snowflake.session;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.storage.EngineConnection;
import dev.thaw.sandbox.snowflake.storage.Transaction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The state of one login. Its statements run one at a time. */
public final class Session {
    private final Account account;
    private final long id;
    private final String user;
    private final EngineConnection connection;
    private final Privileges privileges;
    private final Namespace namespace;
    private final Parameters parameters;
    private volatile String role = Account.DEFAULT_ROLE;
    private volatile String warehouse = Account.DEFAULT_WAREHOUSE;
    private @Nullable Transaction transaction;

    public Session(Account account, long id, String user) {
        this.account = account;
        this.id = id;
        this.user = user;
        this.parameters = account.userParameters().inherit();
        this.connection = account.engine().connect();
        this.privileges = new Privileges(account.catalog());
        this.namespace = new Namespace(account.catalog(), privileges);
    }

    public Account account() {
        return account;
    }

    public long id() {
        return id;
    }

    public String user() {
        return user;
    }

    public EngineConnection connection() {
        return connection;
    }

    public Namespace namespace() {
        return namespace;
    }

    public Parameters parameters() {
        return parameters;
    }

    public String role() {
        return role;
    }

    public void useRole(String name) {
        role = name;
        privileges.useRole(name);
    }

    public Privileges privileges() {
        return privileges;
    }

    /** Null if the one that was asked for does not exist, or the role may not use it. */
    public @Nullable String warehouse() {
        return warehouse.equals(Account.DEFAULT_WAREHOUSE) && privileges.sees(Account.WAREHOUSE) ? warehouse : null;
    }

    /** For a statement that reads or writes rows. */
    public void requireWarehouse() {
        if (warehouse() == null) {
            throw new SnowflakeException(
                    "000606",
                    "57P03",
                    "No active warehouse selected in the current session.  Select an active warehouse with the 'use warehouse' command.");
        }
    }

    public void useWarehouse(String name) {
        warehouse = name;
    }

    public @Nullable Transaction transaction() {
        return transaction;
    }

    /** As in Snowflake, a second {@code BEGIN} is ignored. */
    public Transaction begin() {
        if (transaction == null) {
            transaction = account.transactions().begin(id);
        }
        return transaction;
    }

    public void commit() {
        Transaction ending = transaction;
        transaction = null;
        if (ending != null) {
            account.transactions().commit(ending);
        }
    }

    public void rollBack() {
        Transaction ending = transaction;
        transaction = null;
        if (ending != null) {
            account.transactions().rollBack(ending);
        }
    }

    /** Runs a write in the open transaction, which outlives the write's failure, or else in one of its own. */
    public <T> T writing(Function<Transaction, T> work) {
        if (transaction != null || !parameters.autocommit()) {
            return work.apply(begin());
        }
        try {
            T result = work.apply(begin());
            commit();
            return result;
        } finally {
            rollBack();
        }
    }

    public void close() {
        try (connection) {
            rollBack();
            namespace.tables().stream().filter(Table::temporary).forEach(account.storage()::drop);
        }
    }
}

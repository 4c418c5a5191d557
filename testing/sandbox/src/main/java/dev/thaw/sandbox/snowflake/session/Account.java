package dev.thaw.sandbox.snowflake.session;

import dev.thaw.sandbox.objectstore.ObjectStore;
import dev.thaw.sandbox.snowflake.catalog.Catalog;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.storage.Engine;
import dev.thaw.sandbox.snowflake.storage.Storage;
import dev.thaw.sandbox.snowflake.storage.Transactions;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/**
 * What all sessions share.
 *
 * @param userParameters those that a session has when it signs in
 */
public record Account(
        Engine engine,
        Catalog catalog,
        Storage storage,
        Transactions transactions,
        Optional<ObjectStore> objectStore,
        Parameters userParameters) {
    public static final String DEFAULT_ROLE = "SYSADMIN";
    public static final String DEFAULT_WAREHOUSE = "SANDBOX_WH";
    public static final String VERSION = "9.0.0";
    public static final Securable ITSELF = new Securable("ACCOUNT", Name.of("SANDBOX"), "account", DEFAULT_ROLE);
    public static final Securable WAREHOUSE =
            new Securable("WAREHOUSE", Name.of(DEFAULT_WAREHOUSE), "warehouse", DEFAULT_ROLE);

    public static Account open(Path directory, Optional<ObjectStore> objectStore) throws IOException, SQLException {
        Engine engine = new Engine(directory.resolve("data.duckdb"));
        Catalog catalog = new Catalog(directory.resolve("catalog.json"));
        Storage storage = new Storage(engine, catalog.tables());
        return new Account(engine, catalog, storage, new Transactions(engine, storage), objectStore, new Parameters());
    }
}

package dev.thaw.sandbox.snowflake.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.sandbox.process.ServiceSettings;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.session.Account;
import dev.thaw.sandbox.snowflake.session.Parameters;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Signs clients in and out, and knows them by their tokens. */
final class Logins {
    private static final int TOKEN_SECONDS = 14_400;

    /** Those of a strict sandbox's account, which a client has to override. */
    private static final Map<String, String> ACCOUNT_DEFAULTS = Map.of(
            "STATEMENT_TIMEOUT_IN_SECONDS", "1",
            "BINARY_OUTPUT_FORMAT", "BASE64",
            "DATE_OUTPUT_FORMAT", "DD/MM/YYYY",
            "TIMESTAMP_OUTPUT_FORMAT", "DD/MM/YYYY",
            "TIMESTAMP_LTZ_OUTPUT_FORMAT", "DD/MM/YYYY");

    private final Account account;
    private final ServiceSettings settings;
    private final QueryRunner runner;

    private final Map<String, Client> clients = new ConcurrentHashMap<>();
    private final AtomicLong sessionIds = new AtomicLong(System.currentTimeMillis() * 1000);

    Logins(Account account, ServiceSettings settings, QueryRunner runner) {
        this.account = account;
        this.settings = settings;
        this.runner = runner;

        if (settings.has(ServiceSettings.STRICT)) {
            ACCOUNT_DEFAULTS.forEach(account.userParameters()::set);
        }
    }

    ObjectNode signIn(JsonNode request, Map<String, String> options) {
        new Credentials(settings, Clock.systemUTC()).require(request);
        Session session = new Session(account, sessionIds.incrementAndGet(), settings.user());
        try {
            configure(session, request.path("SESSION_PARAMETERS"), options);
        } catch (SnowflakeException e) {
            session.close();
            throw e;
        }
        String token = UUID.randomUUID().toString();
        clients.put(token, new Client(session, runner));

        ObjectNode data = ResultJson.object()
                .put("token", token)
                .put("masterToken", token)
                .put("validityInSeconds", TOKEN_SECONDS)
                .put("masterValidityInSeconds", TOKEN_SECONDS)
                .put("sessionId", session.id())
                .put("serverVersion", Account.VERSION)
                .putNull("newClientForUpgrade");
        data.putObject("sessionInfo")
                .put("databaseName", session.namespace().database())
                .put("schemaName", session.namespace().schema())
                .put("roleName", session.role())
                .put("warehouseName", session.warehouse());
        return ResultJson.withParameters(data, session);
    }

    Client client(String token) {
        Client client = clients.get(token);
        if (client == null) {
            throw new SnowflakeException(
                    "390111", "08001", "Session no longer exists.  New login required to access the service.");
        }
        client.touch();
        return client;
    }

    void signOut(String token) {
        Client client = clients.remove(token);
        if (client != null) {
            client.close();
        }
    }

    void signOutAbandoned() {
        clients.forEach((token, client) -> {
            if (client.isAbandoned()) {
                signOut(token);
            }
        });
    }

    private void configure(Session session, JsonNode parameters, Map<String, String> options) {
        if (!SnowflakeServer.host(settings).equals(ServiceSettings.HOST)) {
            // A client on another host cannot write the stage's directory.
            session.parameters().set(Parameters.STAGED_BINDS_FROM, "0");
        }
        parameters
                .properties()
                .forEach(it ->
                        session.parameters().set(it.getKey(), it.getValue().asText()));
        name(options, "roleName").ifPresent(session::useRole);
        name(options, "warehouse").ifPresent(session::useWarehouse);
        // As in Snowflake, a database or schema that does not exist leaves the session without one.
        name(options, "databaseName").ifPresent(database -> {
            session.namespace()
                    .findEntry(ObjectKind.DATABASE, Name.of(database))
                    .ifPresent(it -> session.namespace().use(it.name()));
            name(options, "schemaName")
                    .flatMap(schema -> session.namespace().findEntry(ObjectKind.SCHEMA, Name.of(database, schema)))
                    .ifPresent(it -> session.namespace().use(it.name()));
        });
    }

    private static Optional<String> name(Map<String, String> options, String key) {
        return Optional.ofNullable(options.get(key))
                .filter(text -> !text.isEmpty())
                .map(text -> Parser.name(text).last());
    }
}

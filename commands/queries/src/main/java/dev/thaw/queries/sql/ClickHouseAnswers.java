package dev.thaw.queries.sql;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import com.clickhouse.client.api.ClientConfigProperties;
import com.clickhouse.client.api.ServerException;
import com.clickhouse.jdbc.Driver;
import com.clickhouse.jdbc.DriverProperties;
import com.clickhouse.jdbc.StatementImpl;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.ServerVersion;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.scan.Cursor;
import dev.thaw.protocol.Failures;
import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.queries.sql.Answer.Kind;
import dev.thaw.tls.TlsTrust;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs users' queries through ClickHouse's JDBC driver, read-only, in their own time zone and with the result cache off. Safe for several threads. */
public final class ClickHouseAnswers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClickHouseAnswers.class);
    private static final Map<String, String> SETTINGS = Map.ofEntries(
            entry("readonly", "2"),
            entry("use_query_cache", "0"),
            entry("wait_end_of_query", "1"),
            entry("date_time_output_format", "iso"),
            entry("output_format_json_quote_denormals", "1"),
            entry("output_format_json_quote_64bit_integers", "0"));

    private static final Pattern TIME_PARAMETER = Pattern.compile("(?s)\\{(\\w+):.*DateTime.*}");

    private final ClickHouse server;
    private final Connection connection;

    /** The driver has no exact text for arrays, maps and tuples, so such queries are rewritten to give JSON. */
    private final Map<String, Rewritten> rewritten = new ConcurrentHashMap<>();

    private record Rewritten(String sql, List<String> jsonColumns) {}

    /** Takes over the client, and signs in. */
    public ClickHouseAnswers(ClickHouse server) {
        this.server = server;
        ServerVersion.of(server, LOG::warn);
        Properties properties = server.driverProperties();
        properties.put(ClientConfigProperties.BINARY_STRING_SUPPORT.getKey(), "true");
        SETTINGS.forEach((name, value) -> properties.put(DriverProperties.serverSetting(name), value));
        try {
            connection = new Driver().connect("jdbc:clickhouse:" + server.endpoint(), properties);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** @param isBinary whether the strings in the column of this name are bytes, and not text */
    public Answer ask(String sql, Map<String, String> parameters, Predicate<String> isBinary) {
        Rewritten query = rewritten.getOrDefault(sql, new Rewritten(sql, List.of()));
        try {
            StatementImpl statement = connection.createStatement().unwrap(StatementImpl.class);
            statement.setEscapeProcessing(false);
            statement.closeOnCompletion();
            ResultSet result = statement.executeQuery(bind(statement, query.sql, parameters));
            AnswerReader reader = new AnswerReader(result.getMetaData(), isBinary, type -> null);
            List<String> nested = reader.fields().stream()
                    .filter(field -> field.kind() == Kind.JSON)
                    .map(Field::name)
                    .toList();
            if (!nested.isEmpty()) {
                result.close();
                rewritten.put(sql, new Rewritten(asJson(sql, nested), nested));
                return ask(sql, parameters, isBinary);
            }
            List<Field> fields = reader.fields().stream()
                    .map(field -> query.jsonColumns.contains(field.name()) ? new Field(field.name(), Kind.JSON) : field)
                    .toList();
            return new Answer(fields, rows(result, reader));
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** Returns the query to run. A time is bound in UTC unless its type names a zone, whatever the server's own is. */
    private static String bind(StatementImpl statement, String sql, Map<String, String> parameters) {
        Map<String, String> values = new HashMap<>(parameters);
        String typed = Script.replacePlaceholders(sql, placeholder -> {
            Matcher time = TIME_PARAMETER.matcher(placeholder);
            if (!time.matches()) {
                return placeholder;
            }
            values.computeIfPresent(time.group(1), (name, value) -> value.replace(Answer.IN_UTC, ""));
            return placeholder
                    .replaceFirst("DateTime64\\((\\s*\\d\\s*)\\)", "DateTime64($1, 'UTC')")
                    .replaceFirst("DateTime64(?=[\\s)]*}$)", "DateTime64(3, 'UTC')")
                    .replaceFirst("DateTime(?=[\\s)]*}$)", "DateTime('UTC')");
        });
        values.forEach((name, value) ->
                statement.getLocalSettings().serverSetting("param_" + name, TabSeparated.escape(value)));
        return typed;
    }

    private static String asJson(String sql, List<String> columns) {
        return columns.stream()
                .map(ClickHouseSql::quote)
                .map("if(isNull(%1$s), NULL, toJSONString(%1$s)) AS %1$s"::formatted)
                .collect(joining(", ", "SELECT * REPLACE (", ") FROM (\n" + sql + "\n)"));
    }

    private Cursor<@Nullable String[]> rows(ResultSet result, AnswerReader reader) {
        return new Cursor<>() {
            @Override
            public @Nullable String @Nullable [] next() {
                try {
                    return result.next() ? reader.cells(result) : null;
                } catch (SQLException e) {
                    throw explain(e);
                }
            }

            @Override
            public void close() {
                Utils.closeQuietly(result, "a result");
            }
        };
    }

    /** A failure that is neither the server's nor the network's is the driver's refusal of what the query gives. */
    private ThawException explain(SQLException failure) {
        Throwable root = Failures.root(failure);
        return root instanceof ServerException || root instanceof IOException || TlsTrust.isRefused(failure)
                ? server.explain(root instanceof ServerException refusal ? refusal : failure)
                : ThawException.misconfigured(
                        "ClickHouse did not answer with plain rows ("
                                + Formats.excerpt(String.valueOf(failure.getMessage()), 200)
                                + "). Take any FORMAT out of the query.",
                        failure);
    }

    @Override
    public void close() {
        Utils.closeQuietly(connection, "a connection");
        server.close();
    }
}

package dev.thaw.snowflake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.SchemaStamp;
import java.net.URI;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import net.snowflake.client.api.resultset.SnowflakeResultSet;
import net.snowflake.client.api.resultset.SnowflakeResultSetSerializable;
import net.snowflake.client.api.resultset.SnowflakeResultSetSerializable.ResultSetRetrieveConfig;

/** The result of one scan of a table, cut into parts that can be read apart and need no session. Safe for several threads. */
public final class ScanResult {

    /** Enough to keep many machines busy, and few enough to list in one record. The driver may make twice as many. */
    private static final int MAX_PARTS = 2_000;

    private static final int DIGESTED_ROWS = 100;

    private final URI url;
    private final String queryId;
    private final List<SnowflakeResultSetSerializable> parts;
    private final List<Long> rows = new ArrayList<>();
    private final String digest;

    private ScanResult(URI url, ResultSet result, long partRows) throws SQLException {
        SnowflakeResultSet driver = result.unwrap(SnowflakeResultSet.class);
        SnowflakeResultSetSerializable whole =
                driver.getResultSetSerializables(Long.MAX_VALUE).get(0);
        long wanted = Math.min(MAX_PARTS, whole.getRowCount() / partRows);
        this.url = url;
        this.queryId = driver.getQueryID();
        this.parts = wanted > 1
                ? driver.getResultSetSerializables(whole.getUncompressedDataSizeInBytes() / wanted + 1)
                : whole.getRowCount() > 0 ? List.of(whole) : List.of();
        for (SnowflakeResultSetSerializable part : parts) {
            rows.add(part.getRowCount());
        }
        this.digest = digest(result, driver.getResultSetSerializables(1));
    }

    /** Rows in another order compress to other sizes. The first ones come with the answer, uncompressed, so their values count. */
    private static String digest(ResultSet result, List<SnowflakeResultSetSerializable> chunks) throws SQLException {
        CRC32 first = new CRC32();
        int columns = result.getMetaData().getColumnCount();
        for (int row = 0; row < DIGESTED_ROWS && result.next(); row++) {
            for (int column = 1; column <= columns; column++) {
                first.update((result.getString(column) + "|").getBytes(UTF_8));
            }
        }
        StringJoiner all = new StringJoiner(" ").add(Long.toString(first.getValue()));
        for (SnowflakeResultSetSerializable chunk : chunks) {
            all.add(chunk.getRowCount() + ":" + chunk.getCompressedDataSizeInBytes());
        }
        return SchemaStamp.digest(all.toString());
    }

    /**
     * Selects each of the table's columns as {@link SnowflakeSql#read} does.
     *
     * @param order empty for none, which spares Snowflake a sort
     * @param partRows about how many make a part. A result with fewer than twice as many is one part
     */
    public static ScanResult scan(Snowflake session, Table table, Instant time, List<Column> order, long partRows) {
        // A result that is opened again would have other names for columns that share one.
        String columns = IntStream.range(0, table.columns().size())
                .mapToObj(i -> SnowflakeSql.read(table.columns().get(i)) + " AS " + StagedFile.columnName(i))
                .collect(joining(", "));
        // By place, since an alias could hide a column of the same name.
        String orderBy = order.stream()
                .map(column -> Integer.toString(table.columns().indexOf(column) + 1))
                .collect(joining(", "));
        return query(
                SourceSession.toRead(session, table),
                "SELECT " + columns + " FROM " + SnowflakeSql.at(table.source(), time)
                        + (order.isEmpty() ? "" : " ORDER BY " + orderBy),
                partRows);
    }

    /**
     * Opens the result of an earlier scan, which Snowflake keeps for a day. It does not promise the same order, so compare the
     * {@link #digest}.
     */
    public static Optional<ScanResult> reopen(Snowflake session, String queryId, long partRows) {
        try {
            return Optional.of(query(
                    session, "SELECT * FROM TABLE(RESULT_SCAN(" + SnowflakeSql.literal(queryId) + "))", partRows));
        } catch (SnowflakeException e) {
            if (e.isResultGone()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static ScanResult query(Snowflake session, String sql, long partRows) {
        AtomicReference<ScanResult> cut = new AtomicReference<>();
        session.describedQuery(sql, List.of(), result -> {
                    cut.set(new ScanResult(session.url(), result, partRows));
                    return row -> row;
                })
                .close();
        return requireNonNull(cut.get());
    }

    public String queryId() {
        return queryId;
    }

    /** Those of each part. */
    public List<Long> rows() {
        return List.copyOf(rows);
    }

    public String digest() {
        return digest;
    }

    /** The caller closes it. Its chunks are downloaded as it is read. */
    public synchronized ResultSet open(int part) {
        try {
            return parts.get(part)
                    .getResultSet(ResultSetRetrieveConfig.Builder.newInstance()
                            .setSfFullURL(url.toString())
                            .setProxyProperties(proxy())
                            .build());
        } catch (SQLException e) {
            throw SnowflakeException.of(url, e);
        }
    }

    /** A session finds the JVM's proxy by itself, and a part does not. */
    private static Properties proxy() {
        Properties proxy = new Properties();
        if (Boolean.getBoolean("http.useProxy")) {
            proxy.put("useProxy", "true");
            for (String name :
                    List.of("proxyHost", "proxyPort", "proxyUser", "proxyPassword", "proxyProtocol", "nonProxyHosts")) {
                Optional.ofNullable(System.getProperty("https." + name, System.getProperty("http." + name)))
                        .ifPresent(value -> proxy.put(name, value));
            }
        }
        return proxy;
    }
}

package dev.thaw.queries.superset;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.json.Json;
import dev.thaw.model.Secret;
import dev.thaw.queries.sql.Answer;
import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.queries.sql.Answer.Kind;
import dev.thaw.queries.sql.ClickHouseAnswers;
import dev.thaw.queries.superset.Dashboard.Chart;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Dashboards in Superset's import format. Ids come from names, so that importing again replaces the last import. */
public final class Bundle {
    private static final String VERSION = "1.0.0";

    private final Map<String, ObjectNode> files = new LinkedHashMap<>();
    private final Map<String, Secret> passwords = new HashMap<>();
    private final Map<Chart, List<Field>> fields = new HashMap<>();
    private final List<String> titles = new ArrayList<>();

    /** Runs each chart's query in ClickHouse, to learn its columns. */
    public Bundle(List<Dashboard> dashboards, Environment environment, boolean snowflakeToo) {
        ClickHouse client = new ClickHouse(environment, "superset");
        try (ClickHouseAnswers server = new ClickHouseAnswers(client)) {
            dashboards.forEach(dashboard ->
                    dashboard.charts().forEach(chart -> fields.put(chart, describe(server, chart))));
            add(Connection.clickhouse(environment, client.endpoint()), dashboards, Chart::sql);
        }
        if (snowflakeToo) {
            add(
                    Connection.snowflake(environment),
                    dashboards.stream()
                            .filter(dashboard -> dashboard.charts().stream().allMatch(chart -> chart.old() != null))
                            .toList(),
                    chart -> requireNonNull(chart.old()));
        }
        files.put(
                "metadata.yaml",
                Json.MAPPER.createObjectNode().put("version", VERSION).put("type", "assets"));
    }

    private static List<Field> describe(ClickHouseAnswers server, Chart chart) {
        try (Answer answer = server.ask(chart.sql(), Map.of(), name -> false)) {
            return answer.fields();
        } catch (ThawException e) {
            throw new ThawException(
                    e.kind(), "The query of the chart " + chart.name() + " fails. " + e.getMessage(), e);
        }
    }

    private void add(Connection connection, List<Dashboard> dashboards, Function<Chart, String> sql) {
        String name = connection.warehouse() + " (Thaw)";
        asset("databases", name)
                .put("database_name", name)
                .put("sqlalchemy_uri", connection.uri())
                .put("expose_in_sqllab", false)
                .put("allow_dml", false)
                .put("allow_csv_upload", false)
                .putObject("extra");
        passwords.put(path("databases", name), connection.password());
        for (Dashboard dashboard : dashboards) {
            String title = dashboard.name() + " (" + connection.warehouse() + ")";
            List<String> charts = dashboard.charts().stream()
                    .map(chart -> add(chart, title + " " + chart.name(), sql.apply(chart), uuid("databases", name)))
                    .toList();
            ObjectNode asset =
                    asset("dashboards", title).put("dashboard_title", title).put("published", true);
            asset.set("position", Visuals.layout(dashboard.charts(), charts));
            asset.putObject("metadata").put("refresh_frequency", 60);
            titles.add(title);
        }
    }

    /** Adds the chart and a virtual dataset for it, and returns the chart's id. */
    private String add(Chart chart, String name, String sql, String database) {
        List<Field> columns = requireNonNull(fields.get(chart));
        ObjectNode dataset =
                asset("datasets", name).put("table_name", name).put("sql", sql).put("database_uuid", database);
        // Superset would otherwise show an answer for a day.
        dataset.put("cache_timeout", 15).putArray("metrics");
        ArrayNode declared = dataset.putArray("columns");
        columns.forEach(field ->
                declared.addObject().put("column_name", field.name()).put("is_dttm", field.kind() == Kind.TIMESTAMP));
        ObjectNode parameters = Visuals.parameters(chart, columns);
        asset("charts", name)
                .put("slice_name", name)
                .put("viz_type", parameters.get("viz_type").asText())
                .put("dataset_uuid", uuid("datasets", name))
                .set("params", parameters);
        return uuid("charts", name);
    }

    private ObjectNode asset(String kind, String name) {
        ObjectNode asset =
                Json.MAPPER.createObjectNode().put("uuid", uuid(kind, name)).put("version", VERSION);
        files.put(path(kind, name), asset);
        return asset;
    }

    private static String path(String kind, String name) {
        return kind + "/" + uuid(kind, name) + ".yaml";
    }

    private static String uuid(String kind, String name) {
        return UUID.nameUUIDFromBytes(("thaw/" + kind + "/" + name).getBytes(UTF_8))
                .toString();
    }

    public List<String> titles() {
        return titles;
    }

    /** By the path of their database's file. The zip has none of them. */
    Map<String, Secret> passwords() {
        return passwords;
    }

    public byte[] zip() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        YAMLMapper yaml = new YAMLMapper();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, ObjectNode> file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry("thaw/" + file.getKey()));
                zip.write(yaml.writeValueAsBytes(file.getValue()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}

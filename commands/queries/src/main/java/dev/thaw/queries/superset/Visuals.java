package dev.thaw.queries.superset;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.core.ThawException;
import dev.thaw.json.Json;
import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.queries.sql.Answer.Kind;
import dev.thaw.queries.superset.Dashboard.Chart;
import dev.thaw.queries.superset.Dashboard.Style;
import java.util.List;

/** How Superset is to draw charts, and where. */
final class Visuals {
    private static final int ROW_LIMIT = 10_000;

    private Visuals() {}

    static ObjectNode parameters(Chart chart, List<Field> fields) {
        Field first = fields.get(0);
        ArrayNode metrics = Json.MAPPER.createArrayNode();
        fields.stream()
                .skip(chart.type() == Style.NUMBER ? 0 : 1)
                .filter(field -> field.kind() == Kind.NUMBER || field.kind() == Kind.FLOAT)
                .forEach(field -> metrics.addObject()
                        .put("expressionType", "SIMPLE")
                        .put("aggregate", "SUM")
                        .put("label", field.name())
                        .put("hasCustomLabel", true)
                        .putObject("column")
                        .put("column_name", field.name()));
        if (metrics.isEmpty() && chart.type() != Style.TABLE) {
            throw ThawException.misconfigured(
                    "The chart " + chart.name() + " has no column of numbers to draw. Add one.");
        }
        ObjectNode parameters =
                Json.MAPPER.createObjectNode().put("row_limit", ROW_LIMIT).put("time_range", "No filter");
        switch (chart.type()) {
            case NUMBER ->
                parameters
                        .put("viz_type", "big_number_total")
                        .put("y_axis_format", ",.0f")
                        .set("metric", metrics.get(0));
            case PIE -> {
                parameters
                        .put("viz_type", "pie")
                        .put("label_type", "key_percent")
                        .set("metric", metrics.get(0));
                parameters.putArray("groupby").add(first.name());
            }
            case LINE, BAR -> {
                parameters
                        .put("viz_type", "echarts_timeseries_" + (chart.type() == Style.LINE ? "line" : "bar"))
                        .put("x_axis", first.name())
                        .put("xAxisForceCategorical", first.kind() != Kind.TIMESTAMP)
                        .put("show_legend", metrics.size() > 1)
                        .put("rich_tooltip", true)
                        .set("metrics", metrics);
                parameters.putArray("groupby");
                if (first.kind() != Kind.TIMESTAMP) {
                    boolean byValue = first.kind() == Kind.TEXT;
                    parameters
                            .put(
                                    "x_axis_sort",
                                    byValue ? metrics.get(0).get("label").asText() : first.name())
                            .put("x_axis_sort_asc", !byValue)
                            .put("xAxisLabelRotation", byValue ? 45 : 0);
                }
            }
            case TABLE -> {
                ArrayNode columns = parameters
                        .put("viz_type", "table")
                        .put("query_mode", "raw")
                        .putArray("all_columns");
                fields.forEach(field -> columns.add(field.name()));
            }
        }
        return parameters;
    }

    /** Two charts to a row. */
    static ObjectNode layout(List<Chart> charts, List<String> uuids) {
        ObjectNode layout = Json.MAPPER.createObjectNode().put("DASHBOARD_VERSION_KEY", "v2");
        component(layout, "ROOT", "ROOT_ID", "");
        component(layout, "GRID", "GRID_ID", "ROOT_ID");
        for (int i = 0; i < charts.size(); i++) {
            String row = "ROW-" + i / 2;
            if (i % 2 == 0) {
                component(layout, "ROW", row, "GRID_ID").put("background", "BACKGROUND_TRANSPARENT");
            }
            component(layout, "CHART", "CHART-" + i, row)
                    .put("uuid", uuids.get(i))
                    .put("chartId", i + 1)
                    .put("sliceNameOverride", charts.get(i).name())
                    .put("width", 6)
                    .put("height", charts.get(i).type() == Style.NUMBER ? 22 : 50);
        }
        return layout;
    }

    /** Returns its settings. */
    private static ObjectNode component(ObjectNode layout, String type, String id, String parent) {
        ObjectNode component = layout.putObject(id).put("type", type).put("id", id);
        component.putArray("children");
        if (!parent.isEmpty()) {
            layout.withObjectProperty(parent).withArrayProperty("children").add(id);
        }
        return component.putObject("meta");
    }
}

package dev.thaw.operations.init;

import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.type.StructuredType;
import dev.thaw.snowflake.InexactJson;
import dev.thaw.snowflake.Snowflake;
import java.util.List;

/** A comparison sees a VARIANT only as JSON, so it cannot tell what was lost on the way into JSON. */
public final class JsonFidelity {
    private JsonFidelity() {}

    /** Scans the table's JSON columns, except those that the config accepts as inexact. */
    public static List<String> problems(Snowflake snowflake, Table table, TableConfig config) {
        return problems(snowflake, table, config, table.columns());
    }

    /** Like {@link #problems(Snowflake, Table, TableConfig)}, for some of the columns. */
    public static List<String> problems(Snowflake snowflake, Table table, TableConfig config, List<Column> columns) {
        List<String> accepted = config.inexactJson().stream()
                .map(typed -> resolve(table, typed))
                .toList();
        List<Column> examined = columns.stream()
                .filter(column -> column.isInSource() && !accepted.contains(column.sourceName()))
                .toList();
        return InexactJson.find(snowflake, table.source(), examined).stream()
                .map(found -> "Column " + found.column().sourceName() + " has " + Formats.count(found.values(), "value")
                        + loss(found.column()) + " Convert them in Snowflake, or accept that by listing the column"
                        + " under `inexactJson`.")
                .toList();
    }

    private static String loss(Column column) {
        if (column.sourceType() instanceof StructuredType) {
            return " that JSON cannot hold exactly: times are cut to Snowflake's output format, NaN and infinities become strings, and doubles are cut to 16 digits.";
        }
        return column.sourceType().isJson()
                ? " that JSON cannot hold exactly: dates, times, binaries, NaN and infinities become strings, and doubles are cut to 16 digits."
                : " with a GeoJSON feature, of which only the shape is moved.";
    }

    private static String resolve(Table table, String typed) {
        List<String> json = table.columns().stream()
                .filter(column -> column.sourceType().canBeInexact())
                .map(Column::sourceName)
                .toList();
        List<String> found = Identifiers.candidates(typed, json);
        if (found.size() != 1) {
            throw ThawException.misconfigured(table + ": `inexactJson` names " + typed
                    + ", which must be one column of JSON or of shapes. Those are: "
                    + json.stream().map(Identifiers::display).toList() + ".");
        }
        return found.get(0);
    }
}

package dev.thaw.sandbox.snowflake.wire;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.listing.Rows;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition;
import dev.thaw.sandbox.snowflake.syntax.Statement;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The JSON of Snowflake's responses. */
final class ResultJson {
    private ResultJson() {}

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    static ObjectNode success(ObjectNode data) {
        return object().put("success", true).putNull("code").putNull("message").set("data", data);
    }

    static ObjectNode failure(SnowflakeException error, String queryId) {
        ObjectNode data = object().put("errorCode", error.code())
                .put("sqlState", error.sqlState())
                .put("queryId", queryId);
        return object().put("success", false)
                .put("code", error.code())
                .put("message", error.getMessage())
                .set("data", data);
    }

    /** Tells the driver to ask again. */
    static ObjectNode inProgress(String queryId) {
        return success(object().put("getResultUrl", "/queries/" + queryId + "/result"))
                .put("code", "333333");
    }

    static ObjectNode withParameters(ObjectNode data, Session session) {
        ArrayNode parameters = data.putArray("parameters");
        session.parameters()
                .all()
                .forEach((name, value) ->
                        parameters.addObject().put("name", name).putPOJO("value", value));
        return data;
    }

    /** A result whose rows are in the JSON, as Snowflake sends those of every statement but a query. */
    static ObjectNode inline(Rows rows) {
        ObjectNode data = columns(rows.fields())
                .put("queryResultFormat", "json")
                .put("total", rows.values().size());
        ArrayNode rowset = data.putArray("rowset");
        for (List<@Nullable Object> values : rows.values()) {
            ArrayNode row = rowset.addArray();
            values.forEach(value -> row.add(text(value)));
        }
        return data;
    }

    static ObjectNode columns(List<Field> fields) {
        ObjectNode data = object();
        ArrayNode columns = data.putArray("rowtype");
        for (Field field : fields) {
            DataType type = field.type();
            columns.addObject()
                    .put("name", field.name())
                    .put("type", logicalType(type).toLowerCase(Locale.ROOT))
                    .put("nullable", true)
                    .put(type.kind() == Kind.NUMBER ? "precision" : "length", type.size())
                    .put("scale", scale(type));
        }
        return data;
    }

    static String logicalType(DataType type) {
        return switch (type.kind()) {
            case NUMBER -> "FIXED";
            case FLOAT -> "REAL";
            case NULL, GEOGRAPHY, GEOMETRY, UUID, VECTOR, STRUCTURED_ARRAY, STRUCTURED_OBJECT, MAP -> "TEXT";
            default -> type.kind().name();
        };
    }

    /** A time is held in nanoseconds whatever its precision, and the driver reads it by this scale. */
    static int scale(DataType type) {
        return type.kind() == Kind.TIME ? 9 : type.scale();
    }

    /** By this number the driver knows whether to offer a result set or an update count. */
    static int statementType(Statement statement) {
        if (statement instanceof Statement.Change change) {
            return switch (change.verb()) {
                case INSERT, MERGE -> 0x3400;
                case UPDATE -> 0x3200;
                case DELETE -> 0x3300;
                case TRUNCATE -> 0x6000;
            };
        }
        if (statement instanceof Statement.Select
                || statement instanceof Statement.Explain
                || statement instanceof Statement.OnStage) {
            return 0x1000;
        }
        if (statement instanceof Statement.Insert) {
            return 0x3100;
        }
        if (statement instanceof Statement.Show) {
            return 0x4400;
        }
        if (statement instanceof Statement.Describe) {
            return 0x4500;
        }
        if (statement instanceof Statement.TransactionControl) {
            return 0x5000;
        }
        return statement instanceof Definition ? 0x6000 : 0x4000;
    }

    private static @Nullable String text(@Nullable Object value) {
        if (value instanceof Instant instant) {
            return BigDecimal.valueOf(instant.toEpochMilli(), 3).toPlainString();
        }
        return value == null ? null : value.toString();
    }
}

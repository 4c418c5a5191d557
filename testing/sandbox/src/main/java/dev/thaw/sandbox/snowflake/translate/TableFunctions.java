package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.types.DataType.COUNT;
import static dev.thaw.sandbox.snowflake.types.DataType.TEXT;
import static dev.thaw.sandbox.snowflake.types.DataType.VARIANT;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.listing.ObjectReferences;
import dev.thaw.sandbox.snowflake.listing.PolicyReferences;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.syntax.Source;
import dev.thaw.sandbox.snowflake.types.Field;
import dev.thaw.sandbox.snowflake.types.JsonValues;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The functions that yield rows. */
final class TableFunctions {
    private static final List<Field> FLATTENED = List.of(
            new Field("SEQ", COUNT),
            new Field("KEY", TEXT),
            new Field("PATH", TEXT),
            new Field("INDEX", COUNT),
            new Field("VALUE", VARIANT),
            new Field("THIS", VARIANT));

    /** DuckDB unnests lists side by side and pads the shorter with nulls, so a list of one makes the join outer. */
    private static final String FLATTEN = """
            SELECT 1::BIGINT, k, coalesce(k, '[' || i || ']'), i, nullif(CAST(v AS VARCHAR), '%3$s'), %1$s
            FROM (
              SELECT unnest(json_keys(%1$s)) AS k, unnest(range(CAST(json_array_length(%1$s) AS BIGINT))) AS i,
                unnest(if(starts_with(%1$s, '['), json_extract(%1$s, '$[*]'), json_extract(%1$s, '$.*'))) AS v,
                unnest(range(%2$s)))
            """;

    private final Context context;
    private final ExpressionTranslator expressions;

    TableFunctions(Context context, Scope scope) {
        this.context = context;
        this.expressions = new ExpressionTranslator(context, scope);
    }

    Relation call(Source.Function function) {
        return switch (function.name().last()) {
            case "GENERATOR" -> generator(function);
            case "FLATTEN" -> flatten(function);
            case "GET_OBJECT_REFERENCES" -> objectReferences(function);
            case "DYNAMIC_TABLE_GRAPH_HISTORY" -> new DynamicTableGraph(context.session()).relation(context);
            case "POLICY_REFERENCES" -> policyReferences(function);
            default ->
                throw SnowflakeException.compilation("002143", "42601", "Unknown table function " + function.name());
        };
    }

    private Relation generator(Source.Function function) {
        long rows = context.evaluate(context.casts().cast(argument(function, "ROWCOUNT", 0), COUNT));
        return new Relation("SELECT * FROM range(" + rows + ")", List.of(new Field(Scope.ROW_NUMBER, COUNT)));
    }

    private Relation flatten(Source.Function function) {
        if (Boolean.TRUE.equals(argument(function, "RECURSIVE", 3).constant())
                || argument(function, "MODE", 4).constant() != null) {
            throw SnowflakeException.unsupported("FLATTEN with RECURSIVE or MODE");
        }
        Sql input = context.casts().cast(JsonFunctions.json(argument(function, "INPUT", 0), "FLATTEN"), VARIANT);
        if (argument(function, "PATH", 1).constant() instanceof String path && !path.isEmpty()) {
            input = JsonFunctions.getPath(input, path);
        }
        boolean outer = Boolean.TRUE.equals(argument(function, "OUTER", 2).constant());
        return new Relation(FLATTEN.formatted(input, outer ? 1 : 0, JsonValues.UNDEFINED), FLATTENED);
    }

    private Relation policyReferences(Source.Function function) {
        if (!(argument(function, "REF_ENTITY_NAME", 0).constant() instanceof String table)) {
            throw SnowflakeException.unsupported("POLICY_REFERENCES without REF_ENTITY_NAME");
        }
        Table found = ViewExpansion.tableOrView(context.session(), Parser.name(table));
        return LiteralRows.of(PolicyReferences.of(context.session(), found), context);
    }

    private Relation objectReferences(Source.Function function) {
        Name name = Parser.name(Stream.of("DATABASE_NAME", "SCHEMA_NAME", "OBJECT_NAME")
                .map(part -> String.valueOf(argument(function, part, -1).constant()))
                .collect(Collectors.joining(".")));
        Entry view = ViewExpansion.view(context.session(), name)
                .orElseThrow(() -> SnowflakeException.notFound("View", name));
        ViewExpansion expansion = ViewExpansion.of(context.session(), view);
        return LiteralRows.of(
                ObjectReferences.of(context.session().role(), expansion.views(), expansion.tables()), context);
    }

    private Sql argument(Source.Function function, String name, int position) {
        Expression positional = function.arguments().getOrDefault(Integer.toString(position), Expression.NULL);
        return expressions.translate(function.arguments().getOrDefault(name, positional));
    }
}

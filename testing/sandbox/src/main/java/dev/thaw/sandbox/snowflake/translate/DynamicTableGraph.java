package dev.thaw.sandbox.snowflake.translate;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.listing.Rows;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The result of {@code DYNAMIC_TABLE_GRAPH_HISTORY}: each dynamic table as it is now, with its inputs for a role that may monitor it. */
record DynamicTableGraph(Session session) {
    private static final List<String> NAMES = List.of("DATABASE_NAME", "SCHEMA_NAME", "NAME", "QUALIFIED_NAME");

    Relation relation(Context context) {
        List<List<@Nullable Object>> rows = session.namespace().tables().stream()
                .filter(table -> table.refreshed().isPresent())
                .map(this::row)
                .toList();
        // An array is held as its JSON text.
        return new Relation(
                LiteralRows.of(new Rows(fields(DataType.TEXT), rows), context).sql(), fields(DataType.ARRAY));
    }

    private static List<Field> fields(DataType inputs) {
        return Stream.concat(
                        NAMES.stream().map(name -> new Field(name, DataType.TEXT)),
                        Stream.of(new Field("INPUTS", inputs)))
                .toList();
    }

    private List<@Nullable Object> row(Table table) {
        List<@Nullable Object> row = new ArrayList<>(table.name().parts());
        row.add(table.name().toString());
        row.add(
                session.privileges().has("MONITOR", Securable.of(table))
                        ? session.privileges().asRole(table.owner(), () -> inputs(table))
                        : null);
        return row;
    }

    /** What it reads through a view is the view's own input, and is not listed. */
    private String inputs(Table table) {
        Context context = new Context(session, List.of(), true);
        String query = table.refreshed().orElseThrow().query();
        session.namespace()
                .within(
                        table.name().parent(),
                        () -> new QueryTranslator(context).translate(Parser.query(query), Scope.empty()));
        List<ViewExpansion> views = context.usage().views().stream()
                .map(view -> ViewExpansion.of(session, view))
                .toList();
        ArrayNode inputs = JsonNodeFactory.instance.arrayNode();
        context.usage().views().stream()
                .filter(view -> views.stream().noneMatch(outer -> outer.views().indexOf(view) > 0))
                .forEach(view -> inputs.addObject()
                        .put("kind", "VIEW")
                        .put("name", view.name().toString()));
        context.usage().tables().stream()
                .filter(input -> views.stream().noneMatch(view -> view.tables().contains(input)))
                .forEach(input -> inputs.addObject()
                        .put("kind", input.refreshed().isPresent() ? "DYNAMIC_TABLE" : "TABLE")
                        .put("name", input.name().toString()));
        return inputs.toString();
    }
}

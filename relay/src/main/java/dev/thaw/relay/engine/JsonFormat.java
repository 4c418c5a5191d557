package dev.thaw.relay.engine;

import static dev.thaw.clickhouse.ClickHouseSql.literal;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.model.table.Column;
import dev.thaw.model.type.Encoding;
import dev.thaw.relay.format.FieldNames;
import java.util.List;
import java.util.Map;

/**
 * Reads each record whole, since {@code JSONEachRow} tells no null from a missing field, and no string from a number. ClickHouse's JSON
 * functions would round long numbers, so each is first made a string that ends in {@code #}, and each string gets a {@code #} in front.
 */
record JsonFormat(FieldNames names) implements EngineFormat {
    static final String NUMBER = "-?(?:0|[1-9][0-9]*)(?:[.][0-9]+)?(?:[eE][+-]?[0-9]+)?";

    private static final String CHARACTERS = "(?:[^\"\\\\]|\\\\.)*";

    static String marked(String json) {
        return "replaceRegexpAll(%s, %s, %s)"
                .formatted(json, literal("\"(" + CHARACTERS + ")\"|(" + NUMBER + ")"), literal("\"\\2#\\1\""));
    }

    static String isJson(String text) {
        return "isValidJSON(" + marked(text) + ")";
    }

    @Override
    public List<String> declarations() {
        return List.of("raw String");
    }

    @Override
    public String settings() {
        return "'RawBLOB'";
    }

    @Override
    public List<String> prepared() {
        String number = lookUp(
                "substring(field.1, 2)",
                names.exact(),
                lookUp("lower(substring(field.1, 2))", names.lowerCase(), "" + FieldNames.UNKNOWN));
        return List.of(
                marked("raw") + " AS marked",
                "JSONExtractKeysAndValuesRaw(marked) AS fields",
                "arrayMap(field -> " + number + ", fields) AS numbers");
    }

    @Override
    public List<String> functions() {
        return List.of(
                "(value -> replaceRegexpAll(value, %s, %s)) AS unmarked"
                        .formatted(literal("(\")#(" + CHARACTERS + "\")|\"([^\"#]+)#\""), literal("\\1\\2\\3")),
                "(value -> if(value IN ('', 'null'), NULL, unmarked(value))) AS as_json",
                "(value -> if(startsWith(value, '\"'), replaceOne(JSONExtractString(value), '#', ''), as_json(value))) AS as_text");
    }

    private static String lookUp(String name, Map<String, Integer> numbers, String otherwise) {
        return "transform(%s, %s, %s::Array(Int32), toInt32(%s))"
                .formatted(
                        name,
                        numbers.keySet().stream().map(ClickHouseSql::literal).toList(),
                        numbers.values(),
                        otherwise);
    }

    @Override
    public List<Requirement> requirements() {
        return List.of(
                new Requirement("JSONType(marked) = 'Object'", "A record is not a JSON object"),
                new Requirement(
                        "NOT has(numbers, " + FieldNames.UNKNOWN + ")",
                        "A record has a field that this view does not name"),
                new Requirement(
                        "arrayUniq(arrayFilter(number -> number >= 0, numbers)) = arrayCount(number -> number >= 0, numbers)",
                        "A record has two fields for one column"));
    }

    @Override
    public Field field(Column column) {
        String value = "fields[indexOf(numbers, " + names.indexOf(column) + ")].2";
        Encoding encoding = names.encodingOf(column);
        // A string stays a string in a VARIANT, and is JSON for a column that cannot hold one.
        boolean keepsStrings = column.sourceType().kind().equals("VARIANT") && !Encoding.JSON.equals(encoding);
        return new Field(
                (keepsStrings ? "as_json(" : "as_text(") + value + ")",
                value + " = ''",
                "match(" + value + ", '^\"[^#]')",
                encoding);
    }
}

package dev.thaw.warehouse.clickhouse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.thaw.core.Stored;
import dev.thaw.core.ThawException;
import dev.thaw.warehouse.Answer;
import dev.thaw.warehouse.Answer.Field;
import dev.thaw.warehouse.Answer.Kind;
import dev.thaw.warehouse.Cursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs users' queries read-only, with the result cache off. */
public final class ClickHouseAnswers {
    private static final Map<String, String> SETTINGS = Map.of(
            "readonly", "2",
            "use_query_cache", "0",
            "session_timezone", "UTC",
            "date_time_output_format", "iso",
            "output_format_json_validate_utf8", "0",
            "output_format_json_quote_denormals", "1",
            "output_format_json_quote_64bit_integers", "0");

    private ClickHouseAnswers() {}

    /** @param isBinary whether the strings in the column of this name are bytes, and not text */
    public static Answer ask(
            ClickHouse server, String sql, Map<String, String> parameters, Predicate<String> isBinary) {
        // Latin-1 keeps every byte of a string, which need not be UTF-8.
        Cursor<String> lines =
                server.lines(sql, Map.copyOf(parameters), "JSONCompactEachRowWithNamesAndTypes", SETTINGS, ISO_8859_1);
        try {
            List<@Nullable String> names = cells(lines.next());
            List<@Nullable String> types = cells(lines.next());
            List<Field> fields = IntStream.range(0, names.size())
                    .mapToObj(i -> field(utf8(String.valueOf(names.get(i))), String.valueOf(types.get(i)), isBinary))
                    .toList();
            return Answer.of(fields, lines, line -> row(fields, line));
        } catch (RuntimeException e) {
            lines.close();
            throw e;
        }
    }

    private static Field field(String name, String type, Predicate<String> isBinary) {
        String bare = type.replaceAll("^(LowCardinality\\(|Nullable\\(|SimpleAggregateFunction\\(\\w+, )+|\\W.*", "");
        Kind kind = switch (bare.replaceAll("\\d+$", "")) {
            case "Int", "UInt", "Decimal" -> Kind.NUMBER;
            case "Float" -> Kind.FLOAT;
            case "Bool" -> Kind.BOOLEAN;
            case "Date", "DateTime" -> Kind.MOMENT;
            case "Time" -> Kind.TIME;
            case "Array", "Map", "Tuple", "JSON" -> Kind.JSON;
            default -> isBinary.test(name) ? Kind.BINARY : Kind.TEXT;
        };
        return new Field(name, kind);
    }

    private static @Nullable String[] row(List<Field> fields, String line) {
        List<@Nullable String> cells = cells(line);
        @Nullable String[] row = new String[fields.size()];
        for (int i = 0; i < row.length; i++) {
            String cell = cells.get(i);
            if (cell != null) {
                row[i] = fields.get(i).kind() == Kind.BINARY ? HexFormat.of().formatHex(bytes(cell)) : utf8(cell);
            }
        }
        return row;
    }

    private static List<@Nullable String> cells(@Nullable String line) {
        List<@Nullable String> cells = new ArrayList<>();
        try (JsonParser parser = Stored.JSON.createParser(String.valueOf(line))) {
            if (parser.nextToken() != JsonToken.START_ARRAY) {
                throw notRows();
            }
            for (JsonToken token; (token = parser.nextToken()) != JsonToken.END_ARRAY; ) {
                if (token.isStructStart()) {
                    int from = (int) parser.currentTokenLocation().getCharOffset();
                    int to = (int) parser.skipChildren().currentLocation().getCharOffset();
                    cells.add(String.valueOf(line).substring(from, to));
                } else {
                    cells.add(token == JsonToken.VALUE_NULL ? null : parser.getText());
                }
            }
            return cells;
        } catch (IOException e) {
            throw notRows();
        }
    }

    private static ThawException notRows() {
        return ThawException.misconfigured(
                "ClickHouse did not answer with plain rows. Take any FORMAT or WITH TOTALS out of the query.");
    }

    private static String utf8(String latin1) {
        return new String(bytes(latin1), UTF_8);
    }

    /** The server writes these two characters as escapes, and all others as their bytes. */
    private static byte[] bytes(String latin1) {
        return latin1.replace("\u2028", "\u00e2\u0080\u00a8")
                .replace("\u2029", "\u00e2\u0080\u00a9")
                .getBytes(ISO_8859_1);
    }
}

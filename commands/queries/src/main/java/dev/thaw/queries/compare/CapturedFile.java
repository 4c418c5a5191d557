package dev.thaw.queries.compare;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Suppliers;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.protocol.Failures;
import dev.thaw.queries.csv.CsvLayout;
import dev.thaw.queries.csv.DateOrder;
import dev.thaw.queries.csv.DateOrderEvidence;
import dev.thaw.queries.csv.DecimalMark;
import dev.thaw.queries.csv.WrittenDate;
import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.queries.sql.Answer.Kind;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Rows that the old application gave, as CSV or JSON Lines. A file has no types, so it is read by the new side's. */
final class CapturedFile {
    /** An empty cell is NULL unless it is in quotes. */
    private static final CSVFormat CSV = CSVFormat.DEFAULT
            .builder()
            .setNullString("")
            .setIgnoreEmptyLines(false)
            .setQuoteMode(QuoteMode.ALL_NON_NULL)
            .get();

    /** What pandas calls its index, which is written as a first column with no name. */
    private static final String INDEX_NAME = "unnamed: 0";

    /** How databases, R and spreadsheets write that there is no value. */
    private static final Set<String> NOTHING = Set.of("", "\\N", "NULL", "NA", "N/A", "#N/A");

    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private final Path file;
    private final List<Field> fields;
    private final List<String> names;
    private final List<String> ignored;
    private final CapturedValues values =
            new CapturedValues(new DecimalMark(this::numbers), Suppliers.memoize(this::dateOrder));
    private long line;

    private record Cell(long line, String column, String text) {}

    CapturedFile(Path file, List<Field> fields, List<String> ignored) {
        this.file = file;
        this.fields = fields;
        this.names = fields.stream().map(field -> Suite.fold(field.name())).toList();
        this.ignored = ignored;
    }

    /** Visits each row, with its cells in the order of the fields. */
    void read(Consumer<@Nullable String[]> visitor) {
        readAsWritten(row -> {
            for (int i = 0; i < row.length; i++) {
                String cell = row[i];
                row[i] = cell == null ? null : checked(i, cell);
            }
            visitor.accept(row);
        });
    }

    private DateOrder dateOrder() {
        DateOrderEvidence evidence = new DateOrderEvidence(file);
        readAgain(
                EnumSet.of(Kind.TIMESTAMP),
                cell -> WrittenDate.atStartOf(cell.text)
                        .ifPresent(date -> evidence.add(
                                cell.line,
                                date,
                                "column " + cell.column + " holds '" + Formats.excerpt(cell.text, 40) + "', which")));
        return evidence.order();
    }

    private void numbers(Consumer<String> visitor) {
        readAgain(EnumSet.of(Kind.NUMBER, Kind.FLOAT), cell -> visitor.accept(cell.text));
    }

    /** For a value that only the rest of the file can settle. */
    private void readAgain(Set<Kind> kinds, Consumer<Cell> visitor) {
        CapturedFile again = new CapturedFile(file, fields, ignored);
        again.readAsWritten(row -> {
            for (int i = 0; i < row.length; i++) {
                String cell = row[i];
                if (cell != null && kinds.contains(fields.get(i).kind())) {
                    visitor.accept(new Cell(again.line, names.get(i), cell.strip()));
                }
            }
        });
    }

    private void readAsWritten(Consumer<@Nullable String[]> visitor) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        if (!name.matches("(?s).*\\.(csv|jsonl|ndjson)")) {
            throw ThawException.misconfigured(file + " must end in .csv, .jsonl or .ndjson, to tell its format.");
        }
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            if (name.endsWith(".csv")) {
                readCsv(reader, visitor);
            } else {
                readJsonLines(reader, visitor);
            }
        } catch (NoSuchFileException e) {
            throw ThawException.misconfigured("There is no file " + file + ". Check `oldFile`.");
        } catch (IOException | UncheckedIOException e) {
            throw ThawException.misconfigured(
                    Failures.root(e) instanceof CharacterCodingException
                            ? file + " is not UTF-8 text. Save it as UTF-8."
                            : "Cannot read " + file + ": " + Failures.root(e).getMessage() + ".");
        }
    }

    private void readCsv(BufferedReader reader, Consumer<@Nullable String[]> visitor) throws IOException {
        CsvLayout layout = CsvLayout.read(reader, cell -> isKnown(nameOf(cell)));
        CSVParser parser = CSV.builder()
                .setDelimiter(layout.separator())
                .setIgnoreSurroundingSpaces(layout.padded())
                .get()
                .parse(reader);
        List<String> header = List.of();
        for (CSVRecord record : parser) {
            line = layout.linesRead() + parser.getCurrentLineNumber();
            if (header.isEmpty()) {
                header = record.stream().allMatch(CapturedFile::isBlank) ? header : header(record);
            } else if (header.size() == 1 && record.size() == 1 && record.get(0) == null) {
                throw error("an empty line is ambiguous in a file of one column. Write \\N if it is a row that holds"
                        + " NULL, or else remove it.");
            } else if (header.size() == 1 || record.size() > 1 || !isBlank(record.get(0))) {
                visitor.accept(row(header, record));
            }
        }
        if (header.isEmpty()) {
            throw ThawException.misconfigured(file + " is empty. It needs a header, even if it has no rows.");
        }
    }

    private boolean isKnown(String name) {
        return names.contains(name) || ignored.contains(name);
    }

    /** A report may head the column order_count with Order Count. */
    private String nameOf(String heading) {
        String name = Suite.fold(heading);
        String joined = name.replaceAll("\\h++", "_");
        return !isKnown(name) && isKnown(joined) ? joined : name;
    }

    private static boolean isBlank(@Nullable String cell) {
        return cell == null || cell.isBlank();
    }

    private List<String> header(CSVRecord record) {
        List<String> header = record.stream()
                .map(cell -> cell == null ? "" : nameOf(cell))
                .map(name -> name.equals(INDEX_NAME) && !isKnown(name) ? "" : name)
                .toList();
        for (String name : names) {
            if (!ignored.contains(name) && Collections.frequency(header, name) != 1) {
                throw error(
                        "the header needs one column " + name + ", and is: "
                                + Formats.excerpt(String.join(",", header), 80)
                                + ". The file needs a line of column names above its rows, with commas, semicolons or tabs between them.");
            }
        }
        header.stream().filter(name -> !name.isEmpty()).forEach(this::place);
        return header;
    }

    private @Nullable String[] row(List<String> header, CSVRecord record) {
        @Nullable String[] row = new String[fields.size()];
        for (int i = 0; i < Math.max(header.size(), record.size()); i++) {
            String name = i < header.size() ? header.get(i) : "";
            String cell = i < record.size() ? record.get(i) : null;
            boolean isIndex =
                    i == 0 && name.isEmpty() && cell != null && cell.strip().matches("\\d+");
            if (name.isEmpty() ? !isBlank(cell) && !isIndex : i >= record.size()) {
                throw error("the row's " + Formats.count(record.size(), "cell")
                        + " cannot be matched to the header's names. Mend the row.");
            }
            int place = name.isEmpty() ? -1 : place(name);
            if (place >= 0 && cell != null && !isNull(cell, fields.get(place).kind())) {
                row[place] = cell;
            }
        }
        return row;
    }

    /** In a text column NULL is a word, and in JSON so is null. */
    private static boolean isNull(String cell, Kind kind) {
        return switch (kind) {
            case TEXT -> cell.equals("\\N");
            case JSON -> List.of("", "\\N", "NULL").contains(cell.strip());
            default -> NOTHING.contains(cell.strip().toUpperCase(Locale.ROOT));
        };
    }

    private void readJsonLines(BufferedReader reader, Consumer<@Nullable String[]> visitor) throws IOException {
        for (String text; (text = reader.readLine()) != null; ) {
            String object = line++ == 0 && text.startsWith("\uFEFF") ? text.substring(1) : text;
            if (!object.isBlank()) {
                visitor.accept(row(object));
            }
        }
    }

    private @Nullable String[] row(String text) {
        JsonNode object;
        try {
            object = JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw error("this is not JSON with each name once: " + Formats.excerpt(text, 60)
                    + ". Each line must be one object.");
        }
        if (!object.isObject()) {
            throw error("this is not a JSON object. Each line must be one.");
        }
        @Nullable String[] row = new String[fields.size()];
        for (Map.Entry<String, JsonNode> member : object.properties()) {
            int place = place(Suite.fold(member.getKey()));
            JsonNode value = member.getValue();
            if (place >= 0 && !value.isNull()) {
                row[place] = value.isTextual() ? value.asText() : value.toString();
            }
        }
        return row;
    }

    /** Negative for a column that is ignored. */
    private int place(String name) {
        if (ignored.contains(name)) {
            return -1;
        }
        if (!names.contains(name)) {
            throw error("the new side has no column " + Formats.excerpt(name, 40)
                    + ". Name it alike, or list it under `ignore`.");
        }
        return names.indexOf(name);
    }

    private String checked(int place, String cell) {
        try {
            return values.read(fields.get(place).kind(), cell);
        } catch (IllegalArgumentException e) {
            throw error("column " + names.get(place) + " " + e.getMessage());
        }
    }

    private ThawException error(String complaint) {
        return ThawException.misconfigured(file + ", line " + line + ": " + complaint);
    }
}

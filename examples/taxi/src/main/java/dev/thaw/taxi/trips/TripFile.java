package dev.thaw.taxi.trips;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.protocol.Failures;
import dev.thaw.queries.csv.CsvLayout;
import dev.thaw.queries.csv.DateOrder;
import dev.thaw.queries.csv.DecimalMark;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads a CSV file of yellow or green cab trips, as the New York City Taxi and Limousine Commission publishes them. */
public final class TripFile {
    private final Path file;
    private final Clock clock;
    private final DecimalMark decimalMark = new DecimalMark(this::numbers);
    private @Nullable DateOrder order;

    public TripFile(Path file, Clock clock) {
        this.clock = clock;
        this.file = file;
    }

    /** A row of the file, with the place of each field's cell. The first row's number is 0. */
    private record Row(CSVRecord record, List<String> header, Map<TripField, Integer> cells, long line, long number) {}

    /** Visits each trip, and stops at the first bad row with its line and column. */
    public void read(Consumer<Map<String, @Nullable Object>> visitor) {
        readRows(row -> visitor.accept(trip(row)));
    }

    /** Takes a reading of the whole file, so it is asked for only by a date that needs it. */
    private DateOrder order() {
        if (order == null) {
            TripDateOrder evidence = new TripDateOrder(file);
            readRows(row -> evidence.add(new TripTimes(
                    row.line,
                    parse(row, TripField.PICKUP_DATETIME, TripTime::parse),
                    parse(row, TripField.DROPOFF_DATETIME, TripTime::parse))));
            order = evidence.order();
        }
        return order;
    }

    private void numbers(Consumer<String> visitor) {
        readRows(row -> row.cells.forEach((field, cell) -> {
            if (field.isNumber()) {
                visitor.accept(row.record.get(cell));
            }
        }));
    }

    private void readRows(Consumer<Row> visitor) {
        if (endsWith(".parquet")) {
            throw ThawException.misconfigured(file + " is Parquet, and only CSV is read. Convert it first.");
        }
        try (BufferedReader text = new BufferedReader(new InputStreamReader(open(), UTF_8))) {
            CsvLayout layout =
                    CsvLayout.read(text, cell -> TripField.forHeader(cell).isPresent());
            CSVParser parser = format(layout).parse(text);
            List<String> header = List.of();
            Map<TripField, Integer> cells = Map.of();
            long number = 0;
            for (CSVRecord record : parser) {
                long line = layout.linesRead() + parser.getCurrentLineNumber();
                if (record.stream().allMatch(String::isEmpty)) {
                    continue;
                }
                if (header.isEmpty()) {
                    header = record.toList();
                    cells = locate(header, line);
                } else {
                    requireWidth(record, header.size(), line);
                    visitor.accept(new Row(record, header, cells, line, number++));
                }
            }
            if (header.isEmpty()) {
                throw ThawException.misconfigured(file + " is empty. It needs a header and trips.");
            }
        } catch (NoSuchFileException e) {
            throw ThawException.misconfigured("There is no file " + file + ". Check the path.");
        } catch (IOException | UncheckedIOException e) {
            throw ThawException.misconfigured(
                    "Cannot read " + file + " as CSV: " + Failures.root(e).getMessage() + ".");
        }
    }

    private InputStream open() throws IOException {
        InputStream in = Files.newInputStream(file);
        return endsWith(".gz") ? new GZIPInputStream(in) : in;
    }

    private boolean endsWith(String extension) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(extension);
    }

    private static CSVFormat format(CsvLayout layout) {
        return CSVFormat.DEFAULT
                .builder()
                .setDelimiter(layout.separator())
                .setIgnoreSurroundingSpaces(true)
                .setTrim(true)
                .get();
    }

    private Map<TripField, Integer> locate(List<String> header, long line) {
        Map<TripField, Integer> cells = new EnumMap<>(TripField.class);
        for (int i = 0; i < header.size(); i++) {
            TripField field = TripField.forHeader(header.get(i)).orElse(null);
            if (field != null && cells.put(field, i) != null) {
                throw error(line, "the header has two columns for " + field + ". Remove one.");
            }
        }
        if (cells.isEmpty()) {
            throw error(
                    line,
                    "this is not the header of a trip file: " + Formats.excerpt(String.join(",", header), 60)
                            + ". The file must be UTF-8 and have the column names near its top. A gzipped one must end in .gz.");
        }
        List<TripField> missing = Stream.of(TripField.values())
                .filter(field -> !cells.containsKey(field) && !field.isReplacedIn(header))
                .toList();
        if (!missing.isEmpty()) {
            throw error(
                    line,
                    "the header has no column for "
                            + missing.stream().map(TripField::name).collect(joining(", "))
                            + ". Add it, with empty cells if need be.");
        }
        return cells;
    }

    private void requireWidth(CSVRecord record, int width, long line) {
        if (record.size() < width || record.stream().skip(width).anyMatch(cell -> !cell.isEmpty())) {
            throw error(
                    line,
                    "the row has " + Formats.count(record.size(), "cell") + ", and the header has " + width
                            + ". Mend the row.");
        }
    }

    private <T> T parse(Row row, TripField field, Function<String, T> parser) {
        int cell = requireNonNull(row.cells.get(field));
        String complaint;
        try {
            return parser.apply(row.record.get(cell));
        } catch (IllegalArgumentException e) {
            complaint = ". It needs " + e.getMessage() + ".";
        } catch (DecimalMark.AmbiguousException e) {
            complaint = ", which is ambiguous: " + e.getMessage() + ". Write numbers like 1234.5.";
        }
        throw error(
                row.line,
                "column " + row.header.get(cell) + " holds '" + Formats.excerpt(row.record.get(cell), 40) + "'"
                        + complaint);
    }

    /** Trips have no id, so one is made from the trip's values and its place in the file: the same at each load. */
    private Map<String, @Nullable Object> trip(Row row) {
        Map<String, @Nullable Object> trip = new HashMap<>(32);
        StringBuilder id = new StringBuilder().append(row.number);
        for (TripField field : row.cells.keySet()) {
            Object value = parse(row, field, cell -> Optional.ofNullable(field.parse(cell, decimalMark, this::order)))
                    .orElse(null);
            trip.put(field.name(), value);
            id.append('|').append(value instanceof Double amount ? Double.doubleToLongBits(amount) : value);
        }
        trip.put(
                "TRIP_ID", UUID.nameUUIDFromBytes(id.toString().getBytes(UTF_8)).toString());
        Stream.of(TripField.values()).forEach(field -> trip.putIfAbsent(field.name(), null));
        trip.put("TRIP_METADATA", null);
        trip.put("INGESTED_AT", clock.instant().truncatedTo(ChronoUnit.MILLIS));
        return trip;
    }

    private ThawException error(long line, String complaint) {
        return ThawException.misconfigured(file + ", line " + line + ": " + complaint);
    }
}

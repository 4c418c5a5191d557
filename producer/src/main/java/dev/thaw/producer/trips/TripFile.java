package dev.thaw.producer.trips;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.Failures;
import dev.thaw.core.ThawException;
import dev.thaw.core.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Reads a CSV file of yellow or green cab trips, as the New York City Taxi and Limousine Commission publishes them. */
public final class TripFile {
    private static final Pattern DELIMITER = Pattern.compile("[,;\t]");
    private static final int HEAD_CHARACTERS = 4096;

    private final Path file;

    public TripFile(Path file) {
        this.file = file;
    }

    /** Visits each trip, and stops at the first bad row with its line and column. */
    public void read(Consumer<Map<String, @Nullable Object>> visitor) {
        if (endsWith(".parquet")) {
            throw ThawException.misconfigured(file + " is Parquet, and only CSV is read. Convert it first.");
        }
        try (Reader text = new BufferedReader(new InputStreamReader(
                        BOMInputStream.builder().setInputStream(open()).get(), UTF_8));
                CSVParser parser = format(text).parse(text)) {
            List<String> header = List.of();
            Map<TripField, Integer> cells = Map.of();
            long number = 0;
            for (CSVRecord record : parser) {
                if (record.stream().allMatch(String::isEmpty)) {
                    continue;
                }
                if (header.isEmpty()) {
                    header = record.toList();
                    cells = locate(header, parser.getCurrentLineNumber());
                } else {
                    visitor.accept(trip(record, header, cells, parser.getCurrentLineNumber(), number++));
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

    /** No column's name has a comma, semicolon or tab in it, so the first of these is what separates them. */
    private static CSVFormat format(Reader text) throws IOException {
        char[] head = new char[HEAD_CHARACTERS];
        text.mark(head.length);
        Matcher delimiter = DELIMITER.matcher(new String(head, 0, IOUtils.read(text, head)).strip());
        text.reset();
        return CSVFormat.DEFAULT
                .builder()
                .setDelimiter(delimiter.find() ? delimiter.group() : ",")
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
                    "this is not the header of a trip file: " + Words.excerpt(String.join(",", header), 60)
                            + ". The file must be UTF-8 and start with the column names. A gzipped one must end in .gz.");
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

    /** Trips have no id, so one is made from the trip's values and its place in the file: the same at each load. */
    private Map<String, @Nullable Object> trip(
            CSVRecord record, List<String> header, Map<TripField, Integer> cells, long line, long number) {
        if (record.size() < header.size() || record.stream().skip(header.size()).anyMatch(cell -> !cell.isEmpty())) {
            throw error(
                    line,
                    "the row has " + Words.count(record.size(), "cell") + ", and the header has " + header.size()
                            + ". Mend the row.");
        }
        Map<String, @Nullable Object> trip = new HashMap<>(32);
        StringBuilder id = new StringBuilder().append(number);
        cells.forEach((field, cell) -> {
            try {
                Object value = field.parse(record.get(cell));
                trip.put(field.name(), value);
                id.append('|').append(value instanceof Double amount ? Double.doubleToLongBits(amount) : value);
            } catch (IllegalArgumentException e) {
                throw error(
                        line,
                        "column " + header.get(cell) + " holds '" + Words.excerpt(record.get(cell), 40) + "'. It needs "
                                + e.getMessage() + ".");
            }
        });
        trip.put(
                "TRIP_ID", UUID.nameUUIDFromBytes(id.toString().getBytes(UTF_8)).toString());
        Stream.of(TripField.values()).forEach(field -> trip.putIfAbsent(field.name(), null));
        trip.put("TRIP_METADATA", null);
        trip.put("INGESTED_AT", Instant.now().truncatedTo(ChronoUnit.MILLIS));
        return trip;
    }

    private ThawException error(long line, String complaint) {
        return ThawException.misconfigured(file + ", line " + line + ": " + complaint);
    }
}

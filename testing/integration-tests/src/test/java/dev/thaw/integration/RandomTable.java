package dev.thaw.integration;

import static java.util.stream.Collectors.joining;

import dev.thaw.json.Json;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.type.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** A table of random columns, and random values for them. Its first column is the key. */
final class RandomTable {
    private static final String LETTERS = "aZıİ'\"\\|~: \t\n日😀%_$";

    private final Random random;
    private final List<Spec> columns = new ArrayList<>();

    private record Spec(String name, String type, boolean nullable, Supplier<Object> values) {}

    RandomTable(Random random) {
        this.random = random;
        for (int count = 3 + random.nextInt(10); columns.size() < count; ) {
            columns.add(column(List.of("C", "mixed Case ", "ünï", "order-").get(random.nextInt(4)) + columns.size()));
        }
    }

    String declaration() {
        return columns.stream()
                .map(column -> ", " + Identifiers.quote(column.name) + " " + column.type
                        + (column.nullable ? "" : " NOT NULL"))
                .collect(joining("", "(ID NUMBER(9,0) NOT NULL", ")"));
    }

    Map<String, Object> row(long id) {
        Map<String, Object> row = new HashMap<>(Map.of("ID", id));
        columns.forEach(
                column -> row.put(column.name, column.nullable && random.nextInt(5) == 0 ? null : column.values.get()));
        return row;
    }

    private Spec column(String name) {
        boolean nullable = random.nextBoolean();
        int precision = 1 + random.nextInt(38);
        int scale = random.nextBoolean() ? 0 : random.nextInt(precision);
        int digits = random.nextInt(10);
        return switch (random.nextInt(11)) {
            case 0, 1 ->
                new Spec(name, "NUMBER(" + precision + "," + scale + ")", nullable, () -> number(precision, scale));
            case 2 -> new Spec(name, "FLOAT", nullable, () -> Double.longBitsToDouble(random.nextLong()));
            case 3 -> new Spec(name, "VARCHAR(8)", nullable, this::text);
            case 4 ->
                new Spec(name, "BINARY", nullable, () -> new BigInteger(random.nextInt(60), random).toByteArray());
            case 5 -> new Spec(name, "BOOLEAN", nullable, random::nextBoolean);
            case 6 -> new Spec(name, "DATE", nullable, () -> LocalDate.ofInstant(instant(0), ZoneOffset.UTC));
            case 7 ->
                new Spec(
                        name,
                        "TIME(" + digits + ")",
                        nullable,
                        () -> LocalTime.ofInstant(instant(digits), ZoneOffset.UTC));
            case 8, 9 ->
                new Spec(
                        name,
                        "TIMESTAMP_" + List.of("NTZ", "LTZ", "TZ").get(random.nextInt(3)) + "(" + digits + ")",
                        nullable,
                        () -> instant(digits));
            default ->
                new Spec(
                        name,
                        "VARIANT",
                        nullable,
                        () -> Json.MAPPER
                                .valueToTree(Map.of(text(), List.of(text(), number(12, 3))))
                                .toString());
        };
    }

    private BigDecimal number(int precision, int scale) {
        BigInteger magnitude = new BigInteger(1 + random.nextInt(130), random).mod(BigInteger.TEN.pow(precision));
        return new BigDecimal(random.nextBoolean() ? magnitude : magnitude.negate(), scale);
    }

    private String text() {
        int[] letters = LETTERS.codePoints().toArray();
        return random.ints(random.nextInt(9), 0, letters.length)
                .mapToObj(i -> Character.toString(letters[i]))
                .collect(joining());
    }

    /** From 1900 to 2255. */
    private Instant instant(int digits) {
        return Values.fromTicks(
                random.nextLong(-2_208_988_800L, 9_000_000_000L) * Values.powerOfTen(digits)
                        + random.nextLong(Values.powerOfTen(digits)),
                digits);
    }
}

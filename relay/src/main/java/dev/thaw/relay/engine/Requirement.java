package dev.thaw.relay.engine;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouseSql;
import java.util.List;

/** A condition without which the view fails. The engine then commits nothing, and tries the record again. */
record Requirement(String condition, String otherwise) {
    /** A sum, since the time to plan a chain of ANDs grows with the square of its length. */
    static String all(List<Requirement> requirements) {
        return requirements.stream()
                .map(one ->
                        "throwIf(NOT ifNull(" + one.condition + ", 0), " + ClickHouseSql.literal(one.otherwise) + ")")
                .collect(joining(",\n    ", "arraySum([\n    ", "\n]) = 0"));
    }
}

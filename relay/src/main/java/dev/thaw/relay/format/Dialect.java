package dev.thaw.relay.format;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whose conventions a record follows, where no schema says what a number or a string stands for. */
enum Dialect {
    /** Those of Snowflake's loaders. */
    PLAIN,
    DEBEZIUM_WITH_SCHEMA,
    DEBEZIUM,
    /** Debezium's without a schema, from a database whose times have at most six digits. */
    DEBEZIUM_WITHOUT_NANOSECONDS;

    private static final Set<String> WITHOUT_NANOSECONDS = Set.of("postgresql", "mysql", "mariadb");

    /** @param connector its name, if the record has that */
    static Dialect ofDebezium(PayloadReader.Payload payload, @Nullable Object connector) {
        if (payload.hasSchema()) {
            return DEBEZIUM_WITH_SCHEMA;
        }
        return WITHOUT_NANOSECONDS.contains(String.valueOf(connector)) ? DEBEZIUM_WITHOUT_NANOSECONDS : DEBEZIUM;
    }

    boolean isDebezium() {
        return this != PLAIN;
    }

    boolean isBareDebezium() {
        return isDebezium() && this != DEBEZIUM_WITH_SCHEMA;
    }
}

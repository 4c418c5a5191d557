package dev.thaw.relay.format;

/** A value whose schema names a logical type. It is worked out only for a column, so that a refusal can name that. */
record Typed(LogicalType type, Object sent) {
    /** What the source meant by any value. */
    static Object meant(Object value) {
        return value instanceof Typed typed ? typed.type.meaning().apply(typed.sent) : value;
    }

    /** Any value as the record has it. */
    static Object sent(Object value) {
        return value instanceof Typed typed ? typed.sent : value;
    }

    /** Any value as Snowflake's Kafka connector would put it into JSON. */
    static Object inConnectorsJson(Object value) {
        return value instanceof Typed typed ? typed.type.connectorsJson().apply(typed.sent) : value;
    }
}

package dev.thaw.sandbox.snowflake.types;

/** Snowflake's data types, without their sizes. {@code NULL} is the type of the bare literal. */
public enum Kind {
    NULL,
    NUMBER,
    FLOAT,
    TEXT,
    BINARY,
    BOOLEAN,
    DATE,
    TIME,
    TIMESTAMP_NTZ,
    TIMESTAMP_LTZ,
    TIMESTAMP_TZ,
    VARIANT,
    OBJECT,
    ARRAY,
    GEOGRAPHY,
    GEOMETRY,
    UUID,
    VECTOR,
    STRUCTURED_ARRAY,
    STRUCTURED_OBJECT,
    MAP;

    public boolean isTimestamp() {
        return this == TIMESTAMP_NTZ || hasZone();
    }

    public boolean hasZone() {
        return this == TIMESTAMP_LTZ || this == TIMESTAMP_TZ;
    }

    public boolean hasDate() {
        return this == DATE || isTimestamp();
    }

    public boolean isJson() {
        return this == VARIANT || this == OBJECT || this == ARRAY;
    }

    public boolean isGeospatial() {
        return this == GEOGRAPHY || this == GEOMETRY;
    }

    /** Those that declare the types of what they hold, and are held as JSON. */
    public boolean hasMembers() {
        return this == VECTOR || this == STRUCTURED_ARRAY || this == STRUCTURED_OBJECT || this == MAP;
    }
}

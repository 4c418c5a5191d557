package dev.thaw.sandbox.snowflake.types;

/** A column of a result. */
public record Field(String name, DataType type) {}

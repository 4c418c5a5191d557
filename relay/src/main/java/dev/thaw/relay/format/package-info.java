/**
 * Turns the records of a user's topic into changes. {@code PayloadReader} reads JSON or Avro by the writer's schema, {@code EventReader}
 * says what happens to the row, and {@code RowMapper} reads each field with the {@code FieldReader} that it has planned for it.
 */
package dev.thaw.relay.format;

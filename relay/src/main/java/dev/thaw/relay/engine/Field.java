package dev.thaw.relay.engine;

import dev.thaw.model.type.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * What a record has for a column, as SQL over the engine's table.
 *
 * @param text its text, or NULL for a null. For a column of JSON it is the value as JSON
 * @param isMissing whether the record lacks the field
 * @param isNumber whether the text is that of a number, and not of a string
 * @param encoding what the user or a schema says of it
 */
record Field(
        String text,
        String isMissing,
        String isNumber,
        @Nullable Encoding encoding) {}

package dev.thaw.sandbox.snowflake.syntax;

/**
 * A piece of SQL text and where it stands.
 *
 * @param value a word in upper case, or a quoted name or string without its quotes and escapes
 */
record Token(Form form, String value, int start, int end) {
    enum Form {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        END
    }

    /** Whether this is the given keyword or symbol, and not a string or name that happens to read the same. */
    boolean is(String text) {
        return (form == Form.WORD || form == Form.SYMBOL) && value.equals(text);
    }
}

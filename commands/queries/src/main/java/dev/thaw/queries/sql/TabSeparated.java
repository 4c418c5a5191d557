package dev.thaw.queries.sql;

import org.jspecify.annotations.Nullable;

/** ClickHouse's tab-separated text, which is also how the server reads a query's parameters. */
public final class TabSeparated {
    public static final String NULL = "\\N";

    private TabSeparated() {}

    public static String escape(@Nullable String text) {
        return text == null
                ? NULL
                : text.replace("\\", "\\\\")
                        .replace("\t", "\\t")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r");
    }
}

package dev.thaw.sandbox.snowflake.translate;

import java.util.List;

/** A {@code FROM} clause in DuckDB's SQL, and the columns that it offers. */
record From(String sql, List<Scope.Column> columns) {}

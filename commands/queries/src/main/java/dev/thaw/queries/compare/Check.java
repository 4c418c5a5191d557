package dev.thaw.queries.compare;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/**
 * One question, put to the old side and the new. Column names are in lower case.
 *
 * @param old Snowflake's SQL, or the name of a captured file
 * @param sql ClickHouse's SQL
 * @param parameters those that either side uses
 * @param allowEmpty whether some combinations of the parameters may find nothing
 */
record Check(
        String name,
        String description,
        String layer,
        String old,
        boolean captured,
        String sql,
        List<String> key,
        List<String> ignore,
        Map<String, Tolerance> tolerances,
        Map<String, Parameter> parameters,
        boolean allowEmpty) {

    /** Where a parameter's values come from. */
    sealed interface Parameter {}

    record Listed(List<String> values) implements Parameter {}

    /** The first column of a query's result in Snowflake. */
    record Queried(String sql) implements Parameter {}

    /** @param relative a share of the larger of two numbers, so that the order of the two does not matter */
    record Tolerance(BigDecimal absolute, BigDecimal relative) {
        boolean covers(BigDecimal one, BigDecimal other) {
            BigDecimal allowed = absolute.max(relative.multiply(one.abs().max(other.abs())));
            return one.subtract(other).abs().compareTo(allowed) <= 0;
        }
    }
}

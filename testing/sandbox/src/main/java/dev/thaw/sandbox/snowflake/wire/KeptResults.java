package dev.thaw.sandbox.snowflake.wire;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The results of the latest queries, for {@code RESULT_SCAN}. Snowflake keeps all of a day's. The stand-in keeps as many as fit in
 * its limit, until it restarts, and only gives one back whole.
 */
final class KeptResults {

    private static final long MAX_BYTES = 128L << 20;
    private static final Pattern WHOLE = Pattern.compile(
            "\\s*SELECT\\s+\\*\\s+FROM\\s+TABLE\\(\\s*RESULT_SCAN\\(\\s*'([^']*)'\\s*\\)\\s*\\)\\s*;?\\s*",
            Pattern.CASE_INSENSITIVE);

    private final Map<String, ObjectNode> results = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    synchronized void add(String queryId, ObjectNode result) {
        results.put(queryId, result.deepCopy());
        bytes += size(result);
        for (Iterator<ObjectNode> oldest = results.values().iterator(); bytes > MAX_BYTES; oldest.remove()) {
            bytes -= size(oldest.next());
        }
    }

    /** About how much memory it takes. */
    private static long size(ObjectNode result) {
        return result.path("rowsetBase64").asText().length()
                + 500L
                        * (2
                                + result.path("rowtype").size()
                                + result.path("chunks").size());
    }

    /** Empty for any other statement. */
    synchronized Optional<ObjectNode> answer(String sql) {
        Matcher scan = WHOLE.matcher(sql);
        if (!scan.matches()) {
            return Optional.empty();
        }
        ObjectNode result = results.get(scan.group(1));
        if (result == null) {
            throw new SnowflakeException("000709", "02000", "Statement " + scan.group(1) + " not found");
        }
        return Optional.of(result.deepCopy());
    }
}

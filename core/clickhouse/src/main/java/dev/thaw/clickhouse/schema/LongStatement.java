package dev.thaw.clickhouse.schema;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.ServerErrors;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A statement that may run for days, which no connection through a load balancer is sure to last. The server goes on with it when the
 * connection is lost, so its outcome is then taken from the query log.
 *
 * @param id by which it can be found and killed
 */
record LongStatement(ClickHouse server, String id) {
    private static final Duration LONGEST = Duration.ofDays(14);

    /** Well over the time that the log takes to be flushed, and that it takes to meet each replica behind a load balancer. */
    private static final Duration UNSEEN = Duration.ofMinutes(1);

    /** For one that nobody has to find again. */
    static void run(ClickHouse server, String sql) {
        new LongStatement(server, "thaw-" + UUID.randomUUID()).execute(sql);
    }

    void execute(String sql) {
        try {
            server.with(Map.of("max_execution_time", "0", "send_progress_in_http_headers", "0"))
                    .execute(sql, id, LONGEST);
        } catch (ThawException e) {
            if (!ServerErrors.isUnanswered(e) || !awaitEnd()) {
                throw e;
            }
        }
    }

    /** Returns false if nothing is known of it. */
    private boolean awaitEnd() {
        String isIt = "query_id = " + ClickHouseSql.literal(id);
        Stopwatch sinceSeen = new Stopwatch(Clock.systemUTC()).restart();
        while (!sinceSeen.hasRun(UNSEEN)) {
            Waiting.sleep(Duration.ofSeconds(1));
            if (!server.rows("SELECT 1 FROM system.processes WHERE " + isIt).isEmpty()) {
                sinceSeen.restart();
                continue;
            }
            List<JsonNode> ends = server.rows(
                    "SELECT exception FROM system.query_log WHERE event_date >= yesterday() AND type != 'QueryStart' AND exception_code != 289 AND "
                            + isIt);
            if (ends.stream().anyMatch(end -> end.get(0).asText().isEmpty())) {
                return true;
            } else if (!ends.isEmpty()) {
                throw ThawException.refused(
                        "ClickHouse: " + Formats.excerpt(ends.get(0).get(0).asText(), 600));
            }
        }
        return false;
    }
}

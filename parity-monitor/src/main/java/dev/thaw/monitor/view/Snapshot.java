package dev.thaw.monitor.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a monitor last read from Kafka.
 *
 * @param stale whether it is too old to act on
 * @param problem why the latest attempt to read failed
 * @param headline null before the first reading
 */
public record Snapshot(
        String name,
        double ageSeconds,
        boolean stale,
        @Nullable String problem,
        double maxLagSeconds,
        @Nullable Headline headline,
        List<TableView> tables) {}

package dev.thaw.sink.snowflake;

import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.runtime.role.Probe;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Finds the tables that have records to merge. It notes them once an interval, unless someone waits for them, so that the warehouse can sleep. */
public final class MergeProbe implements Probe {
    private final Clock clock;
    private final CommitSchedule schedule;
    private final Map<TargetName, Positions> ends = new HashMap<>();

    public MergeProbe(Clock clock, SnowflakeSink.Settings settings) {
        this.clock = clock;
        this.schedule = new CommitSchedule(settings.interval(), settings.settle());
    }

    @Override
    public void look(Survey survey, List<TableControl> tables) {
        Instant now = clock.instant();
        if (schedule.isDue(now)) {
            ends.clear();
            schedule.committed(now, now);
        }
    }

    @Override
    public Goal goal(Survey survey, TableControl control) {
        ProgressStore store = survey.progress(control.table());
        if (store.isHurried()
                || store.get(ProgressStore.SNOWFLAKE)
                        .filter(SnowflakeProgress::constrained)
                        .isPresent()) {
            ends.remove(control.target());
        }
        Positions end = ends.computeIfAbsent(control.target(), target -> survey.logEnd(control.table()));
        return later -> later.get(ProgressStore.SNOWFLAKE)
                .filter(sink -> control.stopsSnowflakeAt(control.revision())
                        ? Objects.equals(sink.stoppedAt(), control.revision())
                        : sink.stoppedAt() == null && sink.applied().reached(end))
                .isPresent();
    }
}

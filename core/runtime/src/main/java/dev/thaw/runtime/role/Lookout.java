package dev.thaw.runtime.role;

import static java.util.stream.Collectors.toMap;

import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Looks at all of a role's tables at once, and says which of them need a turn. It is what makes an idle table cost next to nothing. */
public interface Lookout extends AutoCloseable {
    /** @param tables those that the role serves, and that the survey covers */
    Outlook look(Survey survey, List<TableControl> tables);

    /** What a turn is to achieve, judged by the table's stored progress. */
    @FunctionalInterface
    interface Goal {
        boolean isMet(ProgressStore store);
    }

    /**
     * @param goals a table that has none needs no turn
     * @param unchanged see {@link Standby}, as for the time
     */
    record Outlook(Map<TargetName, Goal> goals, Map<String, Long> unchanged, Instant unchangedAt) {
        /** For a role that keeps no evidence fresh. */
        public static Outlook of(List<TableControl> tables, Function<TableControl, Goal> goal) {
            return new Outlook(tables.stream().collect(toMap(TableControl::target, goal)), Map.of(), Instant.EPOCH);
        }
    }

    @Override
    default void close() {}
}

package dev.thaw.operations.check;

import dev.thaw.core.ThawException;
import dev.thaw.model.Hazard;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.SourceProbes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of {@code check} that tries how Snowflake shows a table's past. */
final class HistoryChecks {
    private final Checklist list;
    private final Snowflake snowflake;
    private final SourceProbes probes;
    private final Duration settle;

    /** Tables share it, so that {@code settle} is waited for once. */
    private Instant past;

    private record Count(Instant at, long rows) {}

    HistoryChecks(Checklist list, Snowflake snowflake, Duration settle) {
        this.list = list;
        this.snowflake = snowflake;
        this.probes = new SourceProbes(snowflake);
        this.settle = settle;
        this.past = snowflake.now();
    }

    /**
     * @param earlier null before the first {@code init}
     * @param meanwhile runs between two reads of the table as of the same time
     */
    void run(Table table, @Nullable TableControl earlier, Runnable meanwhile) {
        SourceName source = table.source();
        Catalog catalog = new Catalog(snowflake, source);
        SourceFacts facts = catalog.facts();
        List<Count> first = new ArrayList<>();
        list.check(source.toString(), "Time Travel", () -> {
            if (facts.retentionDays() == 0 && facts.kind() == SourceFacts.Kind.TABLE) {
                return List.of(new Hazard(
                        "The table keeps no history, which checkpoints need.", facts.keepHistoryStatement(source)));
            }
            catalog.requireTimeTravel();
            first.add(count(source));
            return List.of();
        });
        if (!first.isEmpty()) {
            list.check(source.toString(), "change tracking", () -> tracking(table, facts, earlier));
        }
        meanwhile.run();
        // A view that may depend on the clock has neither a token nor the same rows twice.
        if (!first.isEmpty() && facts.tracking() != SourceFacts.Tracking.NONE) {
            list.check(
                    source.toString(),
                    "the change token",
                    () -> catalog.changeToken().matches("\\d+")
                            ? List.of()
                            : List.of(
                                    new Hazard(
                                            "Snowflake gives none, so Thaw would not see that the rows have changed. Please report it.")));
            list.check(
                    source.toString(),
                    "the same read again",
                    () -> probes.countAt(source, first.get(0).at) == first.get(0).rows
                            ? List.of()
                            : List.of(new Hazard("Two reads AT the same time gave different rows. Raise `settle`.")));
        }
    }

    /** A job may have replaced the table since the check began. */
    private Count count(SourceName source) {
        try {
            return countInThePast(source);
        } catch (SnowflakeException e) {
            if (!e.isHistoryGone()) {
                throw e;
            }
            past = snowflake.now();
            return countInThePast(source);
        }
    }

    private Count countInThePast(SourceName source) {
        Waiting.sleep(Duration.between(snowflake.now(), past.plus(settle)));
        return new Count(past, probes.countAt(source, past));
    }

    private List<Hazard> tracking(Table table, SourceFacts facts, @Nullable TableControl earlier) {
        boolean isTable = facts.kind() == SourceFacts.Kind.TABLE;
        if (facts.tracking() == SourceFacts.Tracking.CHANGES) {
            try {
                probes.requireChanges(table);
                return List.of();
            } catch (SnowflakeException e) {
                // The bridge compares a view whose changes Snowflake refuses to list.
                if (isTable || e.kind() != ThawException.Kind.REFUSED) {
                    throw e;
                }
            }
        }
        Hazard off = isTable
                ? new Hazard(
                        "It is off. `thaw init` turns it on if its role owns the table.",
                        facts.trackChangesStatement(table.source()))
                : new Hazard(
                        "Snowflake does not list its changes now. Unless `thaw init` can turn that on, each costs a full comparison.");
        if (earlier != null && table.writers() == Writers.KAFKA) {
            return List.of(off);
        }
        throw new Checklist.ToDo(off);
    }
}

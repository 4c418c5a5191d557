package dev.thaw.monitor.view;

import dev.thaw.model.Formats;
import dev.thaw.model.control.Phase;
import dev.thaw.reconcile.gate.Assessment;
import dev.thaw.reconcile.gate.TableReport;
import dev.thaw.reconcile.gate.TableStatus;
import dev.thaw.reconcile.gate.Trouble;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Where a whole migration stands, going by the table that is worst off, whatever its phase and its writers.
 *
 * @param remarks risks that are allowed, each said once
 */
public record Headline(
        State state, String title, String summary, List<Shared> troubles, List<String> remarks, String next) {

    public enum State {
        OPEN,
        /** A table needs time, and nothing is wrong. */
        WAITING,
        /** There is no gate to pass, and nothing is wrong. */
        CALM,
        TROUBLED,
        UNKNOWN
    }

    /** A trouble and the tables that have it, so that a process that is down is said to be only once. */
    public record Shared(List<String> targets, Trouble trouble) {}

    public static Headline of(List<? extends TableReport> tables) {
        // Among tables in the same state, one that is to be cut over has the more useful next step.
        List<? extends TableReport> worstFirst = tables.stream()
                .sorted(Comparator.comparing(Headline::urgency).thenComparing(Headline::isMirrored))
                .toList();
        TableReport worst = worstFirst.get(0);
        Assessment assessment = worst.assessment();
        State state = switch (assessment.state()) {
            case TROUBLED -> State.TROUBLED;
            case UNKNOWN -> State.UNKNOWN;
            case WAITING -> State.WAITING;
            case READY -> State.OPEN;
            case HEALTHY, ENDED -> State.CALM;
        };
        boolean named = tables.size() > 1 && state != State.OPEN && state != State.CALM;
        return new Headline(
                state,
                title(worst),
                summary(tables),
                troubles(worstFirst),
                tables.stream()
                        .filter(TableStatus.class::isInstance)
                        .flatMap(table -> ((TableStatus) table).details().remarks().stream())
                        .distinct()
                        .toList(),
                (named ? worst.source() + ": " : "") + assessment.next());
    }

    private static Assessment.State urgency(TableReport table) {
        return table.assessment().state();
    }

    private static String title(TableReport worst) {
        boolean gated = isGated(worst);
        return switch (worst.assessment().state()) {
            case TROUBLED -> gated ? "Gate closed" : "Needs attention";
            case UNKNOWN -> gated ? "Gate unknown" : "Status unknown";
            case WAITING -> gated ? "Gate closed" : isIn(worst, Phase.BACKFILL) ? "Copying" : "Being checked";
            case READY -> "Gate open";
            case HEALTHY -> isMirrored(worst) ? "Mirroring" : "Cut over";
            case ENDED -> "Migration ended";
        };
    }

    private static String summary(List<? extends TableReport> tables) {
        long troubled =
                count(tables, table -> !table.assessment().troubles().stream().allMatch(Trouble.STARTING::equals));
        long waiting = count(tables, table -> urgency(table) == Assessment.State.WAITING);
        long open = count(tables, table -> urgency(table) == Assessment.State.READY);
        if (tables.size() == 1) {
            return troubled == 0 ? "" : "The table needs attention.";
        } else if (troubled > 0) {
            return troubled + " of " + Formats.count(tables.size(), "table") + (troubled == 1 ? " needs" : " need")
                    + " attention.";
        }
        return "None of the " + Formats.count(tables.size(), "table") + " has trouble."
                + (open == 0 || waiting == 0
                        ? ""
                        : " " + open + (open == 1 ? " is" : " are") + " ready to be cut over.");
    }

    private static List<Shared> troubles(List<? extends TableReport> tables) {
        Map<Trouble, List<String>> targets = new LinkedHashMap<>();
        for (TableReport table : tables) {
            for (Trouble trouble : table.assessment().troubles()) {
                targets.computeIfAbsent(trouble, first -> new ArrayList<>()).add(table.target());
            }
        }
        return targets.entrySet().stream()
                .map(entry -> new Shared(entry.getValue(), entry.getKey()))
                .toList();
    }

    private static boolean isGated(TableReport table) {
        return table instanceof TableStatus status && status.isBeforeCutover();
    }

    private static boolean isMirrored(TableReport table) {
        return table instanceof TableStatus status && status.mirrored();
    }

    private static boolean isIn(TableReport table, Phase phase) {
        return table instanceof TableStatus status && status.phase() == phase;
    }

    private static long count(List<? extends TableReport> tables, Predicate<TableReport> wanted) {
        return tables.stream().filter(wanted).count();
    }
}

package dev.thaw.monitor.view;

import dev.thaw.core.Words;
import dev.thaw.core.control.Phase;
import dev.thaw.core.gate.Gate;
import dev.thaw.core.gate.TableStatus;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Where a whole migration stands, going by the tables that are furthest behind. */
public record Headline(State state, String title, List<Gate.Condition> conditions, String next) {
    /** What still matters where there is no gate to pass. */
    private static final Set<Gate.Name> WATCHED =
            EnumSet.of(Gate.Name.ROLES, Gate.Name.EQUAL, Gate.Name.DEAD_LETTERS, Gate.Name.FRESH, Gate.Name.LAG);

    public enum State {
        OPEN,
        CLOSED,
        /** There is no gate to pass, and nothing is wrong. */
        CALM,
        TROUBLED
    }

    public static Headline of(List<TableStatus> tables) {
        List<TableStatus> gated = where(tables, TableStatus::isBeforeCutover);
        if (!gated.isEmpty()) {
            return gated.stream().allMatch(table -> table.gate().open())
                    ? of(State.OPEN, "Gate open", gated, EnumSet.allOf(Gate.Name.class), tables.size())
                    : of(State.CLOSED, "Gate closed", gated, EnumSet.allOf(Gate.Name.class), tables.size());
        }
        List<TableStatus> underWay = where(tables, table -> !table.phase().isOver());
        if (underWay.isEmpty()) {
            return of(State.CALM, "Migration ended", tables, EnumSet.of(Gate.Name.ROLES), tables.size());
        }
        List<TableStatus> cutOver = where(underWay, table -> table.phase() == Phase.CUT_OVER);
        return of(
                State.CALM,
                cutOver.isEmpty() ? "Mirroring" : "Cut over",
                Stream.concat(cutOver.stream(), underWay.stream()).distinct().toList(),
                WATCHED,
                tables.size());
    }

    private static Headline of(State state, String title, List<TableStatus> tables, Set<Gate.Name> names, int all) {
        List<Gate.Condition> conditions =
                names.stream().map(name -> worst(name, tables, all > 1)).toList();
        List<TableStatus> behind = where(
                tables,
                table -> names.stream().anyMatch(name -> !condition(table, name).met()));
        if (behind.isEmpty()) {
            return new Headline(state, title, conditions, tables.get(0).next());
        }
        TableStatus first = behind.get(0);
        String next = (all > 1 ? first.source() + ": " : "") + first.next();
        return state == State.CALM
                ? new Headline(State.TROUBLED, title + ", needs attention", conditions, next)
                : new Headline(state, title, conditions, next);
    }

    private static Gate.Condition worst(Gate.Name name, List<TableStatus> tables, boolean named) {
        List<TableStatus> unmet = where(tables, table -> !condition(table, name).met());
        if (unmet.isEmpty()) {
            return tables.size() == 1
                    ? condition(tables.get(0), name)
                    : new Gate.Condition(name, true, "Met by " + Words.count(tables.size(), "table") + ".");
        }
        TableStatus first = unmet.get(0);
        String others = unmet.size() > 1 ? " and " + (unmet.size() - 1) + " more" : "";
        return new Gate.Condition(
                name,
                false,
                (named ? first.source() + others + ": " : "")
                        + condition(first, name).detail());
    }

    private static Gate.Condition condition(TableStatus table, Gate.Name name) {
        return table.gate().conditions().stream()
                .filter(condition -> condition.name() == name)
                .findFirst()
                .orElseThrow();
    }

    private static List<TableStatus> where(List<TableStatus> tables, Predicate<TableStatus> wanted) {
        return tables.stream().filter(wanted).toList();
    }
}

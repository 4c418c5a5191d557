package dev.thaw.operations.init;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.schema.DistributedTable;
import dev.thaw.clickhouse.schema.ReadersView;
import dev.thaw.clickhouse.schema.TargetAlterations;
import dev.thaw.clickhouse.schema.TargetDdl;
import dev.thaw.clickhouse.schema.TargetSchema;
import dev.thaw.core.ThawException;
import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Redefinition;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.operations.init.Definitions.Draft;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code init} has to do for one table on one ClickHouse server.
 *
 * @param makesTable whether the table is created or adopted, and so lacks rows
 * @param view the statements for the readers' view, unless that is as it should be
 */
record ServerSteps(
        ClickHouse server,
        List<String> statements,
        boolean makesTable,
        List<String> view,
        @Nullable TargetName keptAs) {

    static ServerSteps plan(ClickHouse server, Draft draft, Phase phase, UnfitTarget unfit) {
        Table table = draft.table();
        List<String> view = view(server, draft, phase);
        if (table.sharding() == null) {
            return ofRows(server, draft, view, unfit);
        }
        DistributedTable target = new DistributedTable(server, table);
        target.difference().ifPresent(found -> {
            throw ThawException.refused(table.target() + " exists at " + server.endpoint() + ", and " + found
                    + ". Nothing was changed. Rename it, or choose another `target`.");
        });
        ServerSteps local = ofRows(server, draft, view, UnfitTarget.REFUSE);
        return local.statements.isEmpty() && target.isUpToDate()
                ? local
                : new ServerSteps(
                        server,
                        Stream.concat(local.statements.stream(), Stream.of(target.statement()))
                                .toList(),
                        local.makesTable,
                        view,
                        null);
    }

    private static ServerSteps ofRows(ClickHouse server, Draft draft, List<String> view, UnfitTarget unfit) {
        Redefinition change = draft.change();
        Table earlier = change == null ? null : change.earlier().local();
        Table table = draft.table().local();
        TargetDdl ddl = new TargetDdl(server, table, draft.design());
        TargetSchema schema = new TargetSchema(server, table);
        schema.requirePartitionByIdentity();

        if (!schema.exists()) {
            return new ServerSteps(server, ddl.create(), true, view, null);
        }
        Table had = requireNonNullElse(earlier, table);
        List<String> differences = new ArrayList<>(
                new TargetSchema(server, had).differences(change == null ? Set.of() : change.alteredInTarget()));
        if (differences.isEmpty() && earlier == null && schema.hasVersions()) {
            differences.add("its rows have versions from another migration");
        }
        if (differences.isEmpty()) {
            return new ServerSteps(
                    server,
                    TargetAlterations.of(ddl, change == null ? Optional::of : change.evolution()::earlierOf),
                    false,
                    view,
                    null);
        }
        if (unfit == UnfitTarget.REFUSE) {
            throw ThawException.refused(
                    table.target() + " exists in ClickHouse, and Thaw cannot write to it as it is:\n  - "
                            + String.join("\n  - ", differences)
                            + "\nNothing was changed. "
                            + (draft.table().sharding() == null
                                    ? "`thaw init --adopt` copies it into the right shape, and keeps the old table."
                                    : "Rename it at " + server.endpoint() + ", or choose another `target`."));
        }
        return new ServerSteps(server, ddl.adopt(), true, view, ddl.keptName());
    }

    /** Under a table that is on its way, the user may have made a view of that name already. It stays. */
    private static List<String> view(ClickHouse server, Draft draft, Phase phase) {
        Table table = draft.table();
        ReadersView view = new ReadersView(server, table);
        if (!view.isNameTaken()) {
            return Stream.of(view.databaseStatement(), view.statement(draft.design(), ReadersView.State.in(phase)))
                    .flatMap(Optional::stream)
                    .toList();
        } else if (draft.change() != null
                && draft.change().earlier().readersView().equals(table.readersView())) {
            return List.of();
        }
        throw ThawException.refused(
                table.readersView()
                        + " exists in ClickHouse, and Thaw needs that name for the readers' view. Rename it, or choose another `view`.");
    }

    boolean renames() {
        return statements.stream().anyMatch(TargetAlterations::isRename);
    }

    Stream<String> all() {
        return Stream.concat(statements.stream(), view.stream());
    }

    /** Returns what the user should know, each sentence after a space. */
    String apply() {
        try {
            statements.forEach(server::execute);
        } catch (ThawException e) {
            throw forOwner(e);
        }
        String kept = keptAs == null ? "" : " The table that was there is kept as " + keptAs + ".";
        try {
            view.forEach(server::execute);
            return kept;
        } catch (ThawException e) {
            // Rows move without a view. One that is out of date would cut values to its old types.
            if (e.kind() != ThawException.Kind.MISCONFIGURED || view.get(0).startsWith("CREATE OR REPLACE")) {
                throw forOwner(e);
            }
            return kept
                    + " Thaw's user may not make the view of its current rows: `thaw init --print` has the statement.";
        }
    }

    private ThawException forOwner(ThawException failure) {
        return makesTable || failure.kind() != ThawException.Kind.MISCONFIGURED
                ? failure
                : ThawException.misconfigured(
                        "The table waits, since Thaw's user may not alter it. " + failure.getMessage() + ". "
                                + (renames() ? TargetSteps.STOP_FIRST + " " : "") + "Ask its owner to run: "
                                + all().collect(joining("; ")),
                        failure);
    }
}

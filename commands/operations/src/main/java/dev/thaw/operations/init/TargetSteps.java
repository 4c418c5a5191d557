package dev.thaw.operations.init;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.model.control.Phase;
import dev.thaw.operations.init.Definitions.Draft;
import java.util.List;
import java.util.stream.Stream;

/** What {@code init} has to do in ClickHouse for one table: on its server, or on each shard of its cluster. */
record TargetSteps(List<ServerSteps> servers) {
    static final String STOP_FIRST = "Stop sink-clickhouse while a column is renamed.";

    static TargetSteps plan(ClickHouse server, Draft draft, Phase phase, UnfitTarget unfit) {
        return new TargetSteps(Cluster.nodes(server, draft.table()).stream()
                .map(node -> ServerSteps.plan(node, draft, phase, unfit))
                .toList());
    }

    /** Whether a table is created or adopted, and so lacks rows. */
    boolean makesTable() {
        return servers.stream().anyMatch(ServerSteps::makesTable);
    }

    boolean renames() {
        return servers.stream().anyMatch(ServerSteps::renames);
    }

    /** On a cluster, each statement comes after a comment that names its server. */
    Stream<String> all() {
        return servers.stream()
                .flatMap(one -> one.all()
                        .map(statement -> (servers.size() == 1
                                        ? ""
                                        : "-- At " + one.server().endpoint() + "\n")
                                + statement));
    }

    /** Returns what the user should know, each sentence after a space. */
    String apply() {
        return servers.stream().map(ServerSteps::apply).distinct().collect(joining());
    }
}

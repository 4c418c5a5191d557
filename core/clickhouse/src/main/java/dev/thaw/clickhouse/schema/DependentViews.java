package dev.thaw.clickhouse.schema;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Hazard;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The materialized views that an insert into the target reaches, directly or through others.
 *
 * <p>ClickHouse writes a table and its views one after the other, so a failure can come between them. Only a repeat of
 * the insert under the same deduplication token mends that, and only if every table on the way drops what it already
 * has. Each call asks the server.
 */
public final class DependentViews {
    /** With fewer blocks than this, a few inserts by others could make a table forget a token. */
    private static final long MIN_BLOCKS = 100;

    /** With less time than this, a token could be forgotten before a server is back up. */
    private static final Duration MIN_TIME = Duration.ofMinutes(10);

    /** For tables that forget by count alone. It can be added to an instant without overflow. */
    private static final Duration NO_TIME_LIMIT = Duration.ofDays(36_500);

    private static final String BLOCKS = TargetDdl.DEDUPLICATION;
    private static final String REPLICATED_BLOCKS = "replicated_deduplication_window";
    private static final String REPLICATED_SECONDS = "replicated_deduplication_window_seconds";

    /**
     * How long the target and all that it feeds remember a deduplication token.
     *
     * @param blocks the smallest window. An insert takes one block for each partition that it writes to
     * @param time the shortest time
     * @param changedAt when one of these tables or views was last created or altered, on the server's clock and rounded
     *     down to the second
     */
    public record Memory(long blocks, Duration time, Instant changedAt) {}

    private final List<Root> roots;

    /** A table that Thaw's inserts reach on one server. */
    private record Root(ClickHouse server, TargetName name) {}

    private record Feed(TableMetadata source, TableMetadata view) {}

    private DependentViews(List<Root> roots) {
        this.roots = roots;
    }

    /** On a cluster, that is each shard's local table, and the Distributed table wherever a view reads it. */
    public static DependentViews of(ClickHouse server, Table table) {
        List<Root> roots = new ArrayList<>();
        for (ClickHouse node : Cluster.nodes(server, table)) {
            roots.add(new Root(node, table.local().target()));
            if (table.sharding() != null && new Walk(new Root(node, table.target())).hasViews) {
                roots.add(new Root(node, table.target()));
            }
        }
        return new DependentViews(roots);
    }

    private List<Walk> walks() {
        return roots.stream().map(Walk::new).toList();
    }

    /** What a repeated insert would double, and what the user may not see. None if the target feeds no view. */
    public List<Hazard> hazards() {
        List<Walk> walks = walks();
        return walks.stream().anyMatch(walk -> walk.hasViews)
                ? walks.stream()
                        .flatMap(walk -> walk.hazards.stream())
                        .distinct()
                        .toList()
                : List.of();
    }

    /** Whether an insert into the target feeds a view. One that the user may not see counts. */
    public boolean any() {
        return walks().stream().anyMatch(walk -> walk.hasViews);
    }

    /** The views whose query does not name all of these columns, though the table that they read has them. */
    public List<TargetName> ignoring(List<String> columns) {
        return walks().stream()
                .flatMap(walk -> walk.feeds.stream())
                .filter(feed -> columns.stream().allMatch(feed.source::mentions)
                        && !columns.stream().allMatch(feed.view::mentions))
                .map(feed -> feed.view.name())
                .distinct()
                .toList();
    }

    /** ClickHouse lets a column be renamed under a view that reads it, and then fails each insert. */
    void requireNoneToBreak(Column old, Column renamed) {
        if (any()) {
            throw ThawException.refused(roots.get(0).name + " feeds materialized views, which may read the column "
                    + old.targetName() + ". Give " + renamed.sourceName() + " `name: " + old.targetName()
                    + "` under `columns`, or drop the views first.");
        }
    }

    /** Empty if the target does not exist, or it or anything that it feeds is not known to drop a repeated insert. */
    public Optional<Memory> memory() {
        List<Walk> walks = walks();
        if (!walks.stream().allMatch(walk -> walk.exists && walk.hazards.isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(new Memory(
                Collections.min(walks.stream().map(walk -> walk.blocks).toList()),
                Collections.min(walks.stream().map(walk -> walk.time).toList()),
                Collections.max(walks.stream().map(walk -> walk.changedAt).toList())));
    }

    /** One pass over the target and all that it feeds. */
    private static final class Walk {
        private final ClickHouse server;
        private final Set<TargetName> seen = new HashSet<>();
        private final List<Hazard> hazards = new ArrayList<>();
        private final List<Feed> feeds = new ArrayList<>();
        private final boolean exists;
        private boolean hasViews;
        private long blocks = Long.MAX_VALUE;
        private Duration time = NO_TIME_LIMIT;
        private Instant changedAt = Instant.EPOCH;

        Walk(Root root) {
            server = root.server;
            TargetName target = root.name;
            Optional<TableMetadata> table = TableMetadata.read(server, target);
            exists = table.isPresent();
            seen.add(target);
            table.ifPresent(found -> visit(found, target + " feeds materialized views, and"));
        }

        /** @param subject begins a sentence about the table, and is followed by a verb */
        private void visit(TableMetadata table, String subject) {
            changedAt = table.changedAt().isAfter(changedAt) ? table.changedAt() : changedAt;
            if (table.isMaterializedView()) {
                String view = "The materialized view " + show(table.name());
                follow(table.storage(), view + " writes to " + show(table.storage()) + ", which");
            } else if (table.engine().endsWith("MergeTree")) {
                judgeWindow(table, subject);
            } else if (!table.engine().equals("Null")) {
                hazards.add(new Hazard(
                        subject + " has the engine " + table.engine() + ". That engine cannot drop a repeated insert,"
                                + " so no setting protects it from a failure. Write to a MergeTree table, or make the"
                                + " view refreshable."));
            }
            table.dependents().stream().filter(seen::add).forEach(view -> visitView(table, view));
        }

        private void visitView(TableMetadata source, TargetName name) {
            String subject = show(source.name()) + " feeds the view " + show(name) + ", which";
            Optional<TableMetadata> view = TableMetadata.read(server, name);
            if (view.filter(TableMetadata::isRefreshable).isEmpty()) {
                hasViews = true;
                view.ifPresent(found -> feeds.add(new Feed(source, found)));
                view.ifPresentOrElse(found -> visit(found, subject), () -> unseen(name, subject));
            }
        }

        private void follow(TargetName name, String subject) {
            if (seen.add(name)) {
                TableMetadata.read(server, name)
                        .ifPresentOrElse(found -> visit(found, subject), () -> unseen(name, subject));
            }
        }

        private void unseen(TargetName name, String subject) {
            hazards.add(new Hazard(
                    subject + " does not exist or is hidden from Thaw's user. So Thaw cannot tell whether a failed"
                            + " insert would leave it wrong.",
                    grant("SHOW TABLES ON " + ClickHouseSql.name(name))));
        }

        private void judgeWindow(TableMetadata table, String subject) {
            boolean replicas = table.hasReplicas();
            String defaults = replicas ? "system.replicated_merge_tree_settings" : "system.merge_tree_settings";
            Optional<Long> window = setting(table, replicas ? REPLICATED_BLOCKS : BLOCKS, defaults);
            Optional<Long> seconds =
                    replicas ? setting(table, REPLICATED_SECONDS, defaults) : Optional.of(Long.MAX_VALUE);
            if (replicas && (window.isEmpty() || seconds.isEmpty())) {
                hazards.add(new Hazard(
                        subject + " has the server's default deduplication window, which Thaw's user may not read.",
                        grant("SELECT ON " + defaults)));
                return;
            }
            List<String> changes = new ArrayList<>();
            blocks = Math.min(blocks, window.orElse(0L));
            if (window.orElse(0L) < MIN_BLOCKS) {
                changes.add(replicas ? REPLICATED_BLOCKS + " = 10000" : BLOCKS + " = 1000");
            }
            time = Duration.ofSeconds(Math.min(time.toSeconds(), seconds.orElseThrow()));
            if (seconds.orElseThrow() < MIN_TIME.toSeconds()) {
                changes.add(REPLICATED_SECONDS + " = 3600");
            }
            if (!changes.isEmpty()) {
                hazards.add(new Hazard(
                        subject + " has " + (window.orElse(0L) == 0 ? "no" : "too small a") + " deduplication window."
                                + " After a failed insert, a view could miss rows or count them twice.",
                        "ALTER TABLE " + ClickHouseSql.name(table.name()) + " MODIFY SETTING "
                                + String.join(", ", changes)));
            }
        }

        /** The table's own value, or else the server's default. Empty if the user may not read that. */
        private Optional<Long> setting(TableMetadata table, String name, String defaults) {
            try {
                String sql = "SELECT value FROM " + defaults + " WHERE name = " + ClickHouseSql.literal(name);
                return table.setting(name)
                        .or(() -> server.rows(sql).stream()
                                .findAny()
                                .map(row -> TableMetadata.number(row.get(0).asText())));
            } catch (ThawException e) {
                e.rethrowUnless(ThawException.Kind.MISCONFIGURED);
                return Optional.empty();
            }
        }

        private String grant(String right) {
            return "GRANT " + right + " TO "
                    + ClickHouseSql.quote(server.one("SELECT currentUser()").asText());
        }
    }

    private static String show(TargetName name) {
        return Formats.excerpt(name.toString(), 300);
    }
}

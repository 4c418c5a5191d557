package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.Formats;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.RowChange;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import dev.thaw.protocol.ruling.RecordValidator;
import dev.thaw.snowflake.SourceRows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Ships the changes between two checkpoints less their echoes. After the cutover it holds them.
 *
 * <p>Without a key, only ClickHouse knows the id of a row that Snowflake has deleted. So from the first deletion on, such
 * a window is shipped by comparing the minutes that it touches. So is one that is resumed, since that ships no row twice.
 */
final class WindowShipper {
    private static final int MAX_LOOSE_MINUTES = 20_000;

    private final Table table;
    private final Inputs inputs;
    private final List<Write> refused = new ArrayList<>();
    private final BacklogWriter backlog;
    private final Window window;
    private final Checkpoint last;
    private final EchoFilter echoes;
    private final HoldBuilder held;
    private final Set<Long> looseMinutes = new HashSet<>();
    private Minutes touched = Minutes.EMPTY;
    private ForeignWrites foreign = ForeignWrites.NONE;
    private long examined;
    private boolean byComparison;

    /** @param listBytes see {@link HoldBuilder} */
    record Inputs(LiveLog log, RecordValidator validator, SourceRows source, int listBytes) {}

    /** A window that is resumed is read whole again, for its minutes and counts, and only the rest is shipped. */
    WindowShipper(Inputs inputs, BacklogWriter backlog, Window window, Holds earlier) {
        this.table = backlog.table();
        this.inputs = inputs;
        this.backlog = backlog;
        this.window = window;
        this.last = requireNonNull(backlog.progress().checkpoint());
        this.echoes = table.hasKey()
                ? new KeyEchoFilter(table, inputs.source, target().offset())
                : new MultisetEchoFilter(table, kept -> readLive(kept, write -> {}));
        this.held = new HoldBuilder(table, earlier, inputs.listBytes);
        this.byComparison = !table.hasKey() && backlog.progress().window() != null;
        readLive(this::live, refused::add);
    }

    private void readLive(Consumer<Write> kept, Consumer<Write> notKept) {
        if (!last.positions().equals(target().positions())) {
            RecordValidator validator = inputs.validator;
            validator.refresh();
            inputs.log.read(
                    last.positions(),
                    target().positions(),
                    record -> validator.writesOrNone(record).forEach(validator.isRefused(record) ? notKept : kept));
        }
    }

    /** The window's live writes that a constraint in Snowflake refused. */
    List<Write> refused() {
        return refused;
    }

    Checkpoint target() {
        return window.target();
    }

    void ship(List<RowChange> changes) {
        List<Write> writes = new ArrayList<>();
        for (RowChange change : changes) {
            EchoFilter.Action action = explain(change).action(window);
            if (action == EchoFilter.Action.HOLD) {
                held.add(change);
            }
            if (examined++ >= window.done() && action == EchoFilter.Action.SHIP) {
                writes.add(new Write(
                        change.identity(), change.after(), target().version(table.partitionOf(change.identity()))));
                byComparison |= !table.hasKey() && change.after() == null;
            }
        }
        if (!writes.isEmpty() && !byComparison) {
            writes.forEach(backlog::add);
            backlog.commit(target(), window.doneTo(examined), null);
        }
    }

    private EchoFilter.Cause explain(RowChange change) {
        Stream.of(change.before(), change.after()).filter(Objects::nonNull).forEach(row -> touch(table.minuteOf(row)));
        EchoFilter.Cause cause = echoes.explain(change);
        if (cause == EchoFilter.Cause.FOREIGN || cause == EchoFilter.Cause.REWRITTEN) {
            foreign = foreign.plus(new ForeignWrites(1, target().time(), Formats.excerpt(change.label(table), 80)));
        }
        return cause;
    }

    private void live(Write write) {
        echoes.live(write);
        Row row = write.row();
        if (row != null) {
            touch(table.minuteOf(row));
        }
    }

    private Map<Identity, Row> rowsAt(Checkpoint checkpoint, List<Identity> identities) {
        return identities.isEmpty()
                ? Map.of()
                : inputs.source
                        .identity()
                        .read(target().offset(), () -> inputs.source.find(checkpoint.time(), identities));
    }

    private void touch(long minute) {
        if (looseMinutes.add(minute) && looseMinutes.size() == MAX_LOOSE_MINUTES) {
            touched = touched.plus(Minutes.around(looseMinutes));
            looseMinutes.clear();
        }
    }

    /**
     * Completes the checkpoint, unless the lease ends first.
     *
     * @param cutover the revision of the latest cutover
     */
    void finish(long cutover, Repairer repairer) {
        echoes.hidden(this::ship);
        held.build(cutover, last, target(), identities -> rowsAt(last, identities))
                .ifPresent(backlog::hold);
        Minutes minutes = touched.plus(Minutes.around(looseMinutes));
        Optional<Checkpoint> end = byComparison ? repairer.ship(window, minutes) : Optional.of(target());
        end.ifPresent(checkpoint -> backlog.complete(checkpoint, minutes, foreign));
    }
}

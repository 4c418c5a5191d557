package dev.thaw.operations;

import dev.thaw.liveness.Claim;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RebuildPause;
import dev.thaw.protocol.progress.RebuildProgress;
import dev.thaw.protocol.progress.RebuildProgress.Exchange;
import dev.thaw.protocol.progress.RebuildProgress.Stage;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a command pause the roles that write to a target, through the stage that it stores: see {@link RebuildPause}. A later command
 * fences this one, and so does a role once this one has been silent for long.
 */
public final class RolePause implements AutoCloseable {

    private final Context context;
    private final Table table;
    private final FencedWriter writer;
    private final ProgressStore store;
    private RebuildProgress progress;
    private Optional<Claim> claim = Optional.empty();

    public RolePause(Context context, Table table) {
        this.context = context;
        this.table = table;
        this.writer = RebuildPause.fenceCommand(context.migration(), table);
        this.store = context.migration().progress(table);
        this.progress = store.getSettled(ProgressStore.REBUILD)
                .orElse(RebuildProgress.over(context.clock().instant()));
    }

    public synchronized RebuildProgress progress() {
        return progress;
    }

    public synchronized void enter(Stage stage, @Nullable Exchange exchange) {
        // Noted first, since the outcome of a failed commit is not known.
        progress = new RebuildProgress(
                stage, progress.rows(), progress.total(), context.clock().instant(), exchange);
        writer.commit(store.record(ProgressStore.REBUILD, progress));
    }

    /** Keeps up the claim on the table until this is closed. Each renewal tells how many rows have been copied. */
    public void keepAlive(long total, LongSupplier rows, Consumer<RebuildProgress> listener) {
        AtomicLong copied = new AtomicLong();
        claim = Optional.of(new Claim(RebuildProgress.SILENCE, context.clock(), until -> {
                    if (progress().stage() == Stage.COPYING) {
                        copied.set(rows.getAsLong());
                    }
                    beat(copied.get(), total).ifPresent(listener);
                })
                .hold(Waiting.daemon("pause of the roles")));
    }

    private synchronized Optional<RebuildProgress> beat(long rows, long total) {
        if (progress.stage() == Stage.OVER) {
            return Optional.empty();
        }
        progress = new RebuildProgress(
                progress.stage(), rows, total, context.clock().instant(), progress.exchange());
        writer.commit(store.record(ProgressStore.REBUILD, progress));
        return Optional.of(progress);
    }

    /** Returns once ClickHouse has all that it may store of what the bridge has shipped. */
    public void pauseBridge(WaitLimit wait) {
        enter(Stage.DRAINING, null);
        context.migration().fence(table, RoleName.BRIDGE).close();
        long shipped = store.getSettled(ProgressStore.BRIDGE)
                .orElse(BridgeProgress.NONE)
                .storableEnd(table);
        context.await(
                table,
                wait,
                "ClickHouse to catch up",
                seen -> !seen.authority().underWay()
                        || seen.clickhouse()
                                .filter(sink -> sink.applied().backlog() >= shipped)
                                .isPresent());
    }

    /** Once the sink is fenced and has no attempt stored, no insert of its own can reach the table any more. */
    public void pauseSink(WaitLimit wait) {
        enter(Stage.SWITCHING, null);
        BooleanSupplier idle = () -> store.getSettled(ProgressStore.CLICKHOUSE)
                .map(ClickHouseProgress::attempt)
                .isEmpty();
        // A sink that has the time to stop by itself leaves no batch to recover.
        Waiting.sleep(Duration.ofMillis(300));
        Waiting.until(Duration.ofSeconds(5), idle);
        context.migration().fence(table, RoleName.SINK_CLICKHOUSE).close();
        context.await(table, wait, "sink-clickhouse to finish its batch", seen -> idle.getAsBoolean());
    }

    @Override
    public void close() {
        claim.ifPresent(Claim::close);
        writer.close();
    }
}

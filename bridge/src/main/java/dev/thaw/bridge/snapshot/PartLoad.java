package dev.thaw.bridge.snapshot;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.insert.AbsentRows;
import dev.thaw.clickhouse.insert.InsertJournal;
import dev.thaw.clickhouse.insert.ReplayedWrites;
import dev.thaw.core.ThawException;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.SnapshotPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Inserts one part of a scan's result, a batch at a time. Its rows come in a fixed order, so a count says where to resume, and gives
 * a row with no key the same id at each attempt.
 */
final class PartLoad {

    /** Under ClickHouse's block size, so that an insert is one block. */
    private static final int MAX_ROWS = 800_000;

    private static final int MAX_BYTES = 64 << 20;

    /** These tell how large a batch will be. */
    private static final int SAMPLE_ROWS = 1_000;

    private static final int ROWS_PER_SIGN_OF_LIFE = 1 << 13;

    private final SplitLoader loader;
    private final SplitLoader.Warehouses warehouses;
    private final Table table;
    private final Split split;
    private final SnapshotPlan.Scan scan;
    private final long total;
    private final Version version;
    private final Consumer<Row> unfit;
    private final List<ProducerRecord<byte[], byte[]>> letters = new ArrayList<>();
    private long letterBytes;

    PartLoad(SplitLoader loader, Split split, Consumer<Row> unfit) {
        this.loader = loader;
        this.warehouses = loader.warehouses();
        this.table = loader.table();
        this.split = split;
        this.scan = requireNonNull(split.plan.scan());
        this.total = scan.rows().get(split.index);
        this.version = split.plan.target().snapshotVersion();
        this.unfit = unfit;
    }

    void run() {
        if (split.progress().attempt() != null) {
            recover();
        }
        if (split.progress().attempt() == null && !split.progress().finished()) {
            try (Scans.Rows rows = openAtProgress()) {
                load(rows);
            }
        }
    }

    private void recover() {
        long end = split.progress().attemptEnd();
        ReplayedWrites batch = new ReplayedWrites(table, warehouses.rows(), warehouses.inserts(), writes -> {
            letters.clear();
            try (Scans.Rows rows = openAtProgress()) {
                for (long place = split.progress().done(); place < end; place++) {
                    advance(rows);
                    decode(rows, place).ifPresent(writes);
                }
            }
        });
        loader.recover(split, journal(end), batch, letters).ifPresent(recovered -> commit(end, recovered.rows()));
    }

    private void load(Scans.Rows rows) {
        int rate = loader.queue().rate();
        // At a rate, there is one insert a second.
        int batchRows = rate > 0 ? Math.min(rate, MAX_ROWS) : MAX_ROWS;
        Throttle throttle = new Throttle(rate, loader.queue().clock());
        RowBinaryWriter batch = new RowBinaryWriter();
        while (!split.progress().finished()) {
            long start = split.progress().done();
            long limit = Math.min(total, start + batchRows);
            long end = scan.pass() == SnapshotPlan.Pass.FIRST
                    ? fill(rows, batch, start, limit)
                    : fillWithAbsent(rows, batch, start, limit);
            if (!throttle.await(split.lease, batch.rows())) {
                return;
            }
            long fitting = end - start - letters.size();
            if (batch.rows() > 0) {
                InsertJournal journal = journal(end);
                InsertAttempt attempt = journal.begin(blocks());
                journal.send(
                        batch.rows() == fitting ? attempt : attempt.unrepeatable(),
                        (token, deadline) -> warehouses.inserts().insert(batch, token, deadline));
            }
            commit(end, fitting);
            batch.clear();
        }
    }

    private boolean takesMore(RowBinaryWriter batch, long place) {
        return batch.size() + letterBytes < MAX_BYTES
                && ((place + 1) % ROWS_PER_SIGN_OF_LIFE != 0 || split.lease.isActive());
    }

    /** The same as {@link #fill}, but for the rows that the target has already. */
    private long fillWithAbsent(Scans.Rows rows, RowBinaryWriter batch, long start, long limit) {
        AbsentRows absent = new AbsentRows(table, warehouses.rows(), batch);
        long place = start;
        for (; place < limit && takesMore(batch, place); place++) {
            advance(rows);
            decode(rows, place).ifPresent(absent::add);
        }
        absent.flush();
        return place;
    }

    /** Returns the place after the last row that it took. */
    private long fill(Scans.Rows rows, RowBinaryWriter batch, long start, long limit) {
        List<Column> later =
                table.columns().subList(scan.columns(), table.columns().size());
        @Nullable Object[] fills = later.stream().map(Column::fill).toArray();
        boolean hasKey = table.hasKey();
        long place = start;
        for (; place < limit && takesMore(batch, place); place++) {
            advance(rows);
            int before = batch.size();
            if (place - start == SAMPLE_ROWS) {
                // An eighth more, since the rows to come may be longer.
                batch.reserve((int) Math.min(MAX_BYTES, (limit - place) * before / SAMPLE_ROWS * 9 / 8));
            }
            if (!hasKey) {
                batch.fixed(RowIdType.ofSplitRow(split.index, place), Long.BYTES);
            }
            if (rows.copyTo(batch)) {
                for (int i = 0; i < fills.length; i++) {
                    batch.value(later.get(i), fills[i]);
                }
                batch.endRow(version, false);
            } else {
                batch.truncate(before);
                decode(rows, place).ifPresent(write -> batch.add(table, write));
            }
        }
        return place;
    }

    /** The general path. A row that does not fit gets a dead letter instead. A column that was added since the scan gets its default. */
    private Optional<Write> decode(Scans.Rows rows, long place) {
        List<@Nullable Object> values = new ArrayList<>(rows.row().values());
        table.columns().stream().skip(values.size()).forEach(column -> values.add(column.fill()));
        Row row = new Row(values);
        try {
            for (int i = table.hasKey() ? 0 : 1; i < scan.columns(); i++) {
                table.columns().get(i).check(row.get(i));
            }
        } catch (UnfitException e) {
            var letter = DeadLetter.of(
                    loader.topics(), table, new Write(table.identityOf(row), row, version), e.getMessage());
            letters.add(letter);
            letterBytes += 1_000 + (letter.value() == null ? 0 : letter.value().length);
            unfit.accept(row);
            return Optional.empty();
        }
        Row named = table.hasKey() ? row : row.with(0, RowIdType.ofSplitRow(split.index, place));
        return Optional.of(new Write(table.identityOf(named), named, version));
    }

    private Scans.Rows openAtProgress() {
        Scans.Rows rows = warehouses.scans().read(scan, split.index);
        try {
            for (long place = 0; place < split.progress().done(); place++) {
                advance(rows);
            }
            return rows;
        } catch (RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    private void advance(Scans.Rows rows) {
        if (!rows.next()) {
            throw ThawException.unavailable(
                    "Snowflake gave fewer rows of the snapshot of " + table + " than it had listed.");
        }
    }

    /** A view can be made good by a repeat only while no other split inserts, and the plan ensures that only if it knew of the view. */
    private InsertJournal journal(long end) {
        return new InsertJournal(
                warehouses.inserts(),
                attempt -> split.attempt(split.plan.feedsViews() ? attempt : attempt.unrepeatable(), end));
    }

    /** See {@link InsertAttempt#blocksBefore}. Only the recovery of a view needs them. */
    private long blocks() {
        try {
            return split.plan.feedsViews() ? warehouses.inserts().parts().blocks() : 0;
        } catch (ThawException e) {
            e.rethrowUnless(ThawException.Kind.MISCONFIGURED);
            return 0;
        }
    }

    private void commit(long end, long stored) {
        split.commit(end, total, stored, letters);
        letters.clear();
        letterBytes = 0;
    }
}

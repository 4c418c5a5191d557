package dev.thaw.clickhouse;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.progress.InsertAttempt;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The rows of an insert in doubt that Thaw sent itself.
 *
 * @param replay visits the same writes in the same order each time
 */
public record ReplayedWrites(Table table, TargetRows stored, TargetInserts target, Consumer<Consumer<Write>> replay)
        implements InsertRecovery.Rows {

    private static final int LOOKUP_ROWS = 10_000;

    @Override
    public boolean isOver(InsertAttempt attempt) {
        return target.isOver(attempt.token(), attempt.deadline());
    }

    @Override
    public InsertRecovery.Found find() {
        Lookup lookup = new Lookup();
        replay.accept(lookup::add);
        lookup.check();
        return new InsertRecovery.Found(lookup.rows, lookup.landed, lookup.absent.rows(), insertOf(lookup.absent));
    }

    @Override
    public InsertJournal.Insert all() {
        RowBinaryWriter rows = new RowBinaryWriter();
        replay.accept(write -> rows.add(table, write));
        return insertOf(rows);
    }

    private InsertJournal.Insert insertOf(RowBinaryWriter rows) {
        return (token, deadline) -> target.insert(rows, token, deadline);
    }

    private final class Lookup {
        final List<Write> unchecked = new ArrayList<>();
        final RowBinaryWriter absent = new RowBinaryWriter();
        long rows;
        long landed;

        void add(Write write) {
            rows++;
            unchecked.add(write);
            if (unchecked.size() == LOOKUP_ROWS) {
                check();
            }
        }

        /** A later version counts too, since a merge may have put it in the row's place. */
        void check() {
            Map<Identity, Write> latest = stored.findLatest(unchecked);
            for (Write write : unchecked) {
                Write found = latest.get(write.identity());
                if (write.isNewerThan(found)) {
                    absent.add(table, write);
                } else if (requireNonNull(found).version().equals(write.version())) {
                    landed++;
                }
            }
            unchecked.clear();
        }
    }
}

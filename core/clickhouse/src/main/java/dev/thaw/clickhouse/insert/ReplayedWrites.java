package dev.thaw.clickhouse.insert;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.progress.InsertAttempt;
import java.util.function.Consumer;

/**
 * The rows of an insert in doubt that Thaw sent itself.
 *
 * @param replay visits the same writes in the same order each time
 */
public record ReplayedWrites(Table table, TargetRows stored, TargetInserts target, Consumer<Consumer<Write>> replay)
        implements InsertRecovery.Rows {

    @Override
    public boolean isOver(InsertAttempt attempt) {
        return target.isOver(attempt.token(), attempt.deadline());
    }

    @Override
    public InsertRecovery.Found find() {
        RowBinaryWriter absent = new RowBinaryWriter();
        AbsentRows lookup = new AbsentRows(table, stored, absent);
        replay.accept(lookup::add);
        lookup.flush();
        return new InsertRecovery.Found(lookup.seen(), lookup.landed(), absent.rows(), insertOf(absent));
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
}

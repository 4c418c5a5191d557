package dev.thaw.clickhouse.insert;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Looks writes up in the target, and keeps those that it lacks. */
public final class AbsentRows {
    private static final int LOOKUP_ROWS = 10_000;

    private final Table table;
    private final TargetRows stored;
    private final RowBinaryWriter absent;
    private final List<Write> unchecked = new ArrayList<>();
    private long seen;
    private long landed;

    /** @param absent gets the rows that the target lacks */
    public AbsentRows(Table table, TargetRows stored, RowBinaryWriter absent) {
        this.table = table;
        this.stored = stored;
        this.absent = absent;
    }

    public void add(Write write) {
        seen++;
        unchecked.add(write);
        if (unchecked.size() == LOOKUP_ROWS) {
            flush();
        }
    }

    /** A later version counts as present too, since a merge may have put it in the row's place. */
    public void flush() {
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

    long seen() {
        return seen;
    }

    /** How many the target has at their very version. */
    long landed() {
        return landed;
    }
}

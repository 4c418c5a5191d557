package dev.thaw.reconcile;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Formats;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.Values;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.parity.Difference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An identity on which ClickHouse is wrong.
 *
 * @param expected what ClickHouse should hold, or null if nothing
 * @param stored its latest version there, if any
 * @param from the version of the Kafka record that {@code expected} comes from, or null if it is Snowflake's
 */
record Mismatch(
        Difference.Kind kind,
        Identity identity,
        @Nullable Row expected,
        @Nullable Write stored,
        @Nullable Version from) {
    static final int MAX_TEXT = 120;

    /** Empty if the stored state is the expected one. */
    static Optional<Mismatch> of(
            Table table, Identity identity, @Nullable Row expected, @Nullable Write stored, @Nullable Version from) {
        Row actual = stored == null ? null : stored.row();
        if (table.same(expected, actual)) {
            return Optional.empty();
        }
        Difference.Kind kind = actual == null
                ? Difference.Kind.MISSING
                : expected == null ? Difference.Kind.EXTRA : Difference.Kind.CHANGED;
        return Optional.of(new Mismatch(kind, identity, expected, stored, from));
    }

    static Mismatch forged(Write stored) {
        return new Mismatch(Difference.Kind.FORGED, stored.identity(), null, stored, stored.version());
    }

    /** The write that mends it, if one can. Its value and its version come from the same checkpoint or record. */
    Optional<Write> repair(Table table, Checkpoint checkpoint) {
        if (kind == Difference.Kind.FORGED || kind == Difference.Kind.DUPLICATE_KEY) {
            return Optional.empty();
        }
        Version version = from == null ? checkpoint.version(table.partitionOf(identity)) : from.repairedAt(checkpoint);
        Row ended = table.hasKey() || expected != null || stored == null ? null : stored.row();
        return Optional.of(new Write(identity, expected, version, ended));
    }

    long minute(Table table) {
        return table.minuteOf(identity, expected == null && stored != null ? stored.row() : expected);
    }

    Difference describe(Table table) {
        Row actual = stored == null ? null : stored.row();
        List<Difference.Cell> cells = new ArrayList<>();
        if (expected != null && actual != null) {
            for (int column : table.differences(expected, actual)) {
                Column which = table.columns().get(column);
                cells.add(cell(which, normalized(which, expected.get(column)), normalized(which, actual.get(column))));
            }
        }
        String fix = kind == Difference.Kind.FORGED
                ? ClickHouseSql.deleteStatement(table.target(), requireNonNull(from))
                : unfit(table);
        return new Difference(
                kind,
                Formats.excerpt(table.label(identity, expected == null ? actual : expected), MAX_TEXT),
                minute(table),
                cells,
                fix);
    }

    /** Why no repair can store the row, if so. */
    private @Nullable String unfit(Table table) {
        if (expected == null || kind == Difference.Kind.DUPLICATE_KEY) {
            return null;
        }
        try {
            table.check(expected);
            return null;
        } catch (UnfitException e) {
            return "ClickHouse cannot hold the row (" + e.getMessage() + "). Give the column a wider `type`"
                    + " and run `thaw rebuild`, or change the value in Snowflake.";
        }
    }

    private static @Nullable Object normalized(Column column, @Nullable Object value) {
        return value == null ? null : column.sourceType().normalize(value);
    }

    static Difference.Cell cell(Column column, @Nullable Object expected, @Nullable Object actual) {
        String should = expected == null ? null : Values.text(expected);
        String is = actual == null ? null : Values.text(actual);
        return new Difference.Cell(column.sourceName(), contrast(should, is), contrast(is, should));
    }

    private static @Nullable String contrast(@Nullable String text, @Nullable String other) {
        return text == null ? null : Formats.contrast(text, other == null ? text : other, MAX_TEXT);
    }
}

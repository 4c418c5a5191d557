package dev.thaw.snowflake;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.SchemaStamp;
import dev.thaw.model.version.SourceOffset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether each name in a source still stands for the column that it did at an offset. Snowflake gives columns no ids, and
 * {@code DESCRIBE} looks the same after one is dropped and added again. So any DDL counts as unknown, unless it is proven harmless.
 */
public record ColumnIdentity(SourceSchema schema, Table table) {
    private static final int TRIES = 10;

    public enum Verdict {
        /** Columns may have been added or widened, and no more. */
        SAME,
        /** Another table has the name, with the same names of columns, as when a job builds it anew. */
        REMADE,
        UNKNOWN
    }

    /** @param stamp the one that the source has now */
    public record Look(Verdict verdict, SchemaStamp stamp) {
        public boolean isSame() {
            return verdict == Verdict.SAME;
        }
    }

    /**
     * The source as one pass over the catalogue found it.
     *
     * @param derivation what decides the values that Snowflake works out at each read
     */
    private record Seen(
            SourceFacts facts, String derivation, List<CatalogColumn> columns, List<SourceSchema.DdlTimes> times) {
        SchemaStamp stamp() {
            return SchemaStamp.of(lastDdl(times), columns, derivation);
        }
    }

    /** @param since null if the source has never been read */
    public Look look(@Nullable SourceOffset since) {
        List<SourceSchema.DdlTimes> before;
        if (since == null) {
            before = schema.ddlTimes();
        } else {
            Seen seen = see();
            if (isSameTable(since, seen) && seen.stamp().equals(since.schema())) {
                return new Look(Verdict.SAME, seen.stamp());
            }
            before = seen.times;
        }
        // A stamp and a verdict take several statements, and hold only if no DDL came between them.
        for (int i = 0; i < TRIES; i++) {
            Seen seen = see();
            Verdict verdict = since == null ? Verdict.UNKNOWN : judge(since, seen);
            if (lastDdl(since == null ? seen.times : schema.ddlTimes()).equals(lastDdl(before))) {
                return new Look(verdict, seen.stamp());
            }
            before = seen.times;
        }
        throw ThawException.unavailable(
                table
                        + " keeps being altered in Snowflake, so Thaw cannot tell which columns it has. Try again once that has ended.");
    }

    /**
     * The same for whoever is about to read rows, or has just begun to.
     *
     * @param confirmed the time up to which the operator has vouched for any DDL
     * @throws ThawException if a skipped column may now have a name that is read
     */
    public Look lookToRead(@Nullable SourceOffset since, Instant confirmed) {
        Look look = look(since);
        Instant lastDdl = look.stamp.lastDdl();
        if (look.verdict != Verdict.UNKNOWN
                || table.skipped().isEmpty()
                || !lastDdl.isAfter(confirmed)
                || (since != null && isBeforeUnstamped(lastDdl, since))) {
            return look;
        }
        List<String> gone = new ArrayList<>(table.skipped());
        schema.columns().forEach(column -> gone.remove(column.name()));
        String lost = gone.isEmpty()
                ? ""
                : " It no longer has " + gone.stream().map(Identifiers::display).collect(joining(", ")) + ".";
        throw ThawException.refused(
                "%1$s was altered in Snowflake at %2$s, and Thaw cannot tell whether a skipped column now has another name.%3$s So no row is read. Check that `skip` still names each secret column, then run `thaw init --confirm-skip %2$s`."
                        .formatted(table, lastDdl, lost));
    }

    /** Rows that were read before this returned are those that the offset stands for. */
    public void requireSame(SourceOffset since) {
        if (!look(since).isSame()) {
            throw ThawException.unavailable(table + " was altered or replaced in Snowflake after the last checkpoint."
                    + " Wait for the bridge to take the next one, and try again.");
        }
    }

    /** Fetches rows as of an offset. They count only if the source is the same afterwards. */
    public <T> T read(SourceOffset since, Supplier<T> fetch) {
        requireSameIfSkipping(since);
        T rows = fetch.get();
        requireSame(since);
        return rows;
    }

    /** A skipped column's values must not even be fetched, so such a table is also looked at before it is read. */
    public void requireSameIfSkipping(SourceOffset since) {
        if (!table.skipped().isEmpty()) {
            requireSame(since);
        }
    }

    /** See {@link SourceSchema#ddlHint}. */
    public String hint() {
        return schema.ddlHint(table.skipped());
    }

    private Seen see() {
        SourceFacts facts = schema.facts();
        List<CatalogColumn> columns = schema.columns();
        // Where producers write, a virtual column is skipped.
        String parameters = table.writers() == Writers.SNOWFLAKE ? schema.virtualColumnParameters() : "";
        return new Seen(facts, facts.query() + parameters, columns, schema.ddlTimes());
    }

    private static Instant lastDdl(List<SourceSchema.DdlTimes> times) {
        return times.stream()
                .map(SourceSchema.DdlTimes::lastDdl)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
    }

    private static boolean isSameTable(SourceOffset since, Seen seen) {
        return since.tableCreated().equals(seen.facts.createdOn());
    }

    /** An offset of an earlier format has no stamp, and its rows were read under all DDL before its time. */
    private static boolean isBeforeUnstamped(Instant lastDdl, SourceOffset since) {
        return since.schema() == null && !lastDdl.isAfter(since.time());
    }

    private Verdict judge(SourceOffset since, Seen seen) {
        SchemaStamp old = since.schema();
        if (!isSameTable(since, seen)) {
            return old != null && isRemade(old, seen) ? Verdict.REMADE : Verdict.UNKNOWN;
        }
        boolean same = old == null
                ? isBeforeUnstamped(lastDdl(seen.times), since)
                : old.equals(seen.stamp()) || keptEveryColumn(old, since.time(), seen);
        return same ? Verdict.SAME : Verdict.UNKNOWN;
    }

    /** A view that is made anew may hide DDL on a table that stays under it. */
    private static boolean isRemade(SchemaStamp old, Seen seen) {
        return old.hasNamesOf(seen.stamp())
                && (seen.facts.kind() != SourceFacts.Kind.VIEW
                        || (!seen.facts.query().isEmpty()
                                && seen.times.stream()
                                        .noneMatch(one -> !one.created().isAfter(old.lastDdl())
                                                && one.lastDdl().isAfter(old.lastDdl()))));
    }

    /**
     * Snowflake never reorders its own tables' columns, and a new one comes last. So if any was dropped, the one that is now in the
     * last of the old places is new. If that one is old, all are where they were, and their names can be compared by place.
     */
    private boolean keptEveryColumn(SchemaStamp old, Instant then, Seen seen) {
        SourceFacts.Kind kind = seen.facts.kind();
        if ((kind != SourceFacts.Kind.TABLE && kind != SourceFacts.Kind.DYNAMIC_TABLE)
                || seen.columns.size() < old.columns()) {
            return false;
        }
        List<CatalogColumn> inOldPlaces = seen.columns.subList(0, old.columns());
        return old.hasNamesOf(SchemaStamp.of(old.lastDdl(), inOldPlaces, seen.derivation))
                && schema.existedAt(inOldPlaces.get(old.columns() - 1), then);
    }
}

package dev.thaw.clickhouse.schema;

import static dev.thaw.clickhouse.ClickHouseSql.name;
import static dev.thaw.clickhouse.ClickHouseSql.names;
import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Redefinition;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Copies a target's rows into its shadow, inside ClickHouse and with their versions, while the sink goes on writing to the target.
 *
 * <p>After the bulk copy, each round replaces the keys that were written since a mark. A key that is written during a round may be
 * left in any state, since the next round's mark was taken before that write.
 */
public final class ShadowCopy {
    /** Bounds the keys that the server holds in memory at once. */
    private static final long KEYS_PER_PASS = 2_000_000;

    private static final String SETTINGS =
            " SETTINGS insert_allow_materialized_columns = 1, max_partitions_per_insert_block = 0, async_insert = 0, optimize_move_to_prewhere = 0, insert_deduplicate = 0, insert_deduplication_token = '%s'";
    private static final Pattern UNFIT = Pattern.compile("unfit column (\\d+)");

    private final ShadowTable shadow;
    private final Redefinition change;
    private final Table earlier;
    private final List<String> own;
    private final List<Conversion> conversions = new ArrayList<>();
    private final Predicate<Column> repairedLater;
    private final Replicas target;

    /** The target has every write before these positions and up to this checkpoint's number, and they are all swept. */
    public record Mark(Positions live, long checkpoint) {}

    /**
     * @param own the names of the user's own columns
     * @param repairedLater the columns whose values need not survive, since Snowflake has others now
     */
    public ShadowCopy(ShadowTable shadow, Redefinition change, List<String> own, Predicate<Column> repairedLater) {
        this.shadow = shadow;
        this.change = change;
        this.earlier = change.earlier();
        this.own = own;
        this.repairedLater = repairedLater;
        this.target = new Replicas(shadow.server(), earlier.target());
        change.forEachKept((old, column) -> conversions.add(new Conversion(old, column)));
    }

    /** With the versions that have yet to be merged away. */
    public long estimate() {
        return target.count(name(earlier.target()));
    }

    public void copyAll() {
        insert(name(earlier.target()) + " FINAL");
    }

    /** A write that is older than a delete may still be on its way, so the tombstones are needed too. */
    public void copyTombstones() {
        replaceKeys("_deleted = 1");
    }

    /** Returns how many writes there were. */
    public long catchUp(Mark since) {
        return replaceKeys(isAfter(since));
    }

    private long replaceKeys(String written) {
        long writes = target.count(name(earlier.target()) + " WHERE " + written);
        long passes = (writes + KEYS_PER_PASS - 1) / KEYS_PER_PASS;
        for (long pass = 0; pass < passes; pass++) {
            String condition =
                    "(%s) AND cityHash64(%s) %% %s = %s".formatted(written, names(earlier.keyColumns()), passes, pass);
            String keys = conversions.stream()
                    .filter(one -> earlier.keyColumns().contains(one.from()))
                    .sorted(Comparator.comparing(one -> earlier.keyColumns().indexOf(one.from())))
                    .map(Conversion::value)
                    .collect(joining(", "));
            shadow.run(
                    "DELETE FROM %s WHERE (%s) IN (SELECT %s FROM %s WHERE %s) SETTINGS allow_nondeterministic_mutations = 1, lightweight_deletes_sync = 2"
                            .formatted(
                                    name(shadow.name()),
                                    names(change.next().keyColumns()),
                                    keys,
                                    name(earlier.target()),
                                    condition));
            insert(currentState(condition));
        }
        return writes;
    }

    /** See {@link Version}: a row that the bridge shipped or repaired has a checkpoint's number, and any other only its position. */
    private static String isAfter(Mark mark) {
        String checkpoint = "bitAnd(bitShiftRight(toUInt64(_version), %s), %s)"
                .formatted(Version.PARTITION_BITS, Version.SWEPT - 1);
        String position = mark.live.values().stream()
                .map(String::valueOf)
                .collect(joining(", ", "[", "][toUInt16(_version) + 1]"));
        return checkpoint + " > " + mark.checkpoint
                + (mark.live.values().isEmpty()
                        ? ""
                        : " OR (%s = 0 AND _version != 0 AND toUInt64(bitShiftRight(_version, 64)) >= %s)"
                                .formatted(checkpoint, position));
    }

    private String hasKeyOf(String written) {
        return "(%1$s) IN (SELECT %1$s FROM %2$s WHERE %3$s)"
                .formatted(names(earlier.keyColumns()), name(earlier.target()), written);
    }

    /**
     * What the shadow is to have of some keys. Under another sorting key, the tombstone of an identity that a key has left could end its
     * present row. So a key then gets its rows as the sweep will leave them or, if it has none, its last tombstone.
     */
    private String currentState(String written) {
        String columns = Stream.concat(
                                conversions.stream().map(one -> name(one.from())),
                                own.stream().map(ClickHouseSql::quote))
                        .collect(joining(", "))
                + ", _version, _deleted";
        String latest = "(SELECT %s FROM %s WHERE %s ORDER BY _version DESC LIMIT 1 BY %s)"
                .formatted(columns, name(earlier.target()), hasKeyOf(written), names(earlier.identityColumns()));
        if (!change.changesIdentity()) {
            return latest;
        }
        String ofKey = "OVER (PARTITION BY " + names(earlier.keyColumns()) + ")";
        String sweptBelow = !earlier.needsSweep()
                ? "0"
                : "max(if(toUInt64(_version) >= %s, bitShiftLeft(bitShiftRight(_version, 64), 64) + %s, 0)) %s"
                        .formatted(
                                Version.LIVE << Version.PARTITION_BITS, Version.SWEPT << Version.PARTITION_BITS, ofKey);
        return """
    (SELECT %1$s FROM (
      SELECT *, max(_thaw_stays) %2$s AS _thaw_any, max(if(_deleted = 1, _version, 0)) %2$s AS _thaw_last FROM (
        SELECT *, _deleted = 0 AND _version >= %3$s AS _thaw_stays FROM %4$s))
    WHERE _thaw_stays OR (NOT _thaw_any AND _deleted = 1 AND _version = _thaw_last))""".formatted(columns, ofKey, sweptBelow, latest);
    }

    private void insert(String from) {
        StringBuilder version = new StringBuilder("_version");
        for (int i = 0; i < conversions.size(); i++) {
            int index = i;
            conversions
                    .get(i)
                    .loss()
                    .filter(loss -> !repairedLater.test(conversions.get(index).to()))
                    .ifPresent(loss -> version.append(
                            " + throwIf(_deleted = 0 AND (%s), 'unfit column %s')".formatted(loss, index)));
        }
        try {
            shadow.run("INSERT INTO %s (%s, _version, _deleted) SELECT %s, %s, _deleted FROM %s"
                            .formatted(
                                    name(shadow.name()),
                                    list(one -> name(one.to())),
                                    list(Conversion::value),
                                    version,
                                    from)
                    + SETTINGS.formatted(UUID.randomUUID()));
        } catch (ThawException e) {
            Matcher unfit = UNFIT.matcher(e.getMessage());
            if (!unfit.find()) {
                throw e;
            }
            Column column = conversions.get(Integer.parseInt(unfit.group(1))).to();
            throw ThawException.refused(earlier + ": column " + column.sourceName() + " has a value"
                    + (column.targetType().holdsNull() ? "" : " or a NULL") + " in ClickHouse that "
                    + column.targetType()
                    + " cannot hold exactly. Nothing was changed. Choose another `type` or `orderBy`.");
        }
    }

    private String list(Function<Conversion, String> column) {
        return Stream.concat(conversions.stream().map(column), own.stream().map(ClickHouseSql::quote))
                .collect(joining(", "));
    }

    /**
     * Compares every value and version of the two tables. Call it while nothing writes to the target, after a last round.
     *
     * @param since the mark of that round
     * @return how many rows they have
     */
    public long prove(Mark since) {
        String from = name(earlier.target()) + " FINAL";
        Fingerprint expected = change.changesKey()
                ? fingerprint(target, Conversion::value, from)
                : fingerprint(target, Conversion::value, from + " WHERE NOT " + hasKeyOf(isAfter(since)))
                        .plus(fingerprint(
                                target, Conversion::value, currentState(isAfter(since)) + " WHERE _deleted = 0"));
        Fingerprint actual = fingerprint(
                new Replicas(shadow.server(), shadow.name()), one -> name(one.to()), name(shadow.name()) + " FINAL");
        if (!expected.equals(actual)) {
            throw ThawException.refused(
                    earlier + ": the rebuilt table has " + Formats.count(actual.rows(), "row")
                            + " and is not equal to the " + Formats.number(expected.rows()) + " of " + earlier.target()
                            + ". Either rows share a key, or something other than Thaw has changed the table meanwhile. Nothing was changed. Run `thaw check`, then `thaw rebuild` again.");
        }
        return actual.rows();
    }

    private Fingerprint fingerprint(Replicas table, Function<Conversion, String> value, String from) {
        String texts = conversions.stream()
                .map(one -> "ifNull(toString(" + value.apply(one) + "), '~')")
                .collect(joining(", "));
        return table.binary(
                        "SELECT count(), sum(cityHash64(toString(_version), %s)) FROM %s".formatted(texts, from),
                        row -> new Fingerprint(row.readLong(), row.readLong()))
                .toList()
                .get(0);
    }
}

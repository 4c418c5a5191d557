package dev.thaw.model.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.type.UtcOffsetType;
import dev.thaw.model.type.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A table as {@code init} defined it. The definition is kept in the control log, so that every process works from the
 * same one, and producers need no access to Snowflake.
 *
 * @param view null unless the config names it
 * @param columns without those that are skipped, and with those that Thaw derives
 * @param key the indexes of the columns that Snowflake merges on and Kafka partitions by. In a table with no key, that
 *     of the {@link RowIdType row id}
 * @param identity the indexes of the columns of ClickHouse's sorting key, which include the key
 * @param time the index of the event time
 * @param partitions those of the live log; none if the table is only mirrored
 * @param firstColumns how many columns there were at first. Records may lack later ones, which then get their default
 * @param ignoreFields Avro fields that are no column, and that the user has agreed to lose
 * @param appendOnly whether producers only add rows, as they always do to a table with no key
 * @param skipped the names of the columns in Snowflake that are never read
 * @param sharding null for a target that is on one server, or on replicas of one
 */
public record Table(
        SourceName source,
        TargetName target,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable TargetName view,
        Writers writers,
        List<Column> columns,
        List<Integer> key,
        List<Integer> identity,
        @Nullable Integer time,
        @Nullable String partitionBy,
        int partitions,
        int firstColumns,
        List<String> ignoreFields,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean appendOnly,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> skipped,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Sharding sharding) {
    @SuppressWarnings("ConstantValue") // It is left out of the control log where it is empty.
    public Table {
        skipped = requireNonNullElse(skipped, List.of());
    }

    /** The view that shows the table's rows as they are now. */
    public TargetName readersView() {
        return requireNonNullElse(view, target.defaultView());
    }

    /** A table with no key is a multiset. Its first column is then the row id. */
    public boolean hasKey() {
        return !(columns.get(0).sourceType() instanceof RowIdType);
    }

    /** All but the row id. */
    public List<Column> valueColumns() {
        return hasKey() ? columns : columns.subList(1, columns.size());
    }

    /** Those that Snowflake's table has. */
    public List<Column> sourceColumns() {
        return columns.stream().filter(Column::isInSource).toList();
    }

    /** Those whose values both warehouses have. */
    public List<Column> comparedColumns() {
        return valueColumns().stream()
                .filter(column -> !column.lineage().dropped())
                .toList();
    }

    /** Those whose hash divides a crowded minute, and which both warehouses have. */
    public List<Column> shardColumns() {
        return hasKey() ? keyColumns() : comparedColumns();
    }

    /** Whether a record may lack the column. */
    public boolean isOptional(int column) {
        return column >= firstColumns || columns.get(column).sourceType().isDerived();
    }

    /** Whether the next column holds this one's offset. */
    public boolean keepsOffsetOf(int column) {
        return column + 1 < columns.size() && columns.get(column + 1).sourceType() instanceof UtcOffsetType;
    }

    public List<Column> keyColumns() {
        return key.stream().map(columns::get).toList();
    }

    public List<Column> identityColumns() {
        return identity.stream().map(columns::get).toList();
    }

    /** The same table with no sorting columns, for looking rows up by key. */
    public Table byKeyAlone() {
        return with(target, columns, key, sharding);
    }

    Table withColumns(List<Column> others) {
        return with(target, others, identity, sharding);
    }

    /** The same table, spread over a cluster. */
    public Table shardedBy(Sharding cluster) {
        return with(target, columns, identity, cluster);
    }

    /** The table that has the rows on one server. On a cluster, the target only passes reads and writes on to those. */
    public Table local() {
        return sharding == null ? this : with(target.localTable(), columns, identity, null);
    }

    /** A table of the same shape under another name. */
    public Table named(TargetName name) {
        return with(name, columns, identity, sharding);
    }

    /**
     * The source beside a table that is not Thaw's, with some of its columns. Rows are told apart by the key or, without all of that,
     * by the columns that both warehouses compare alike, if there are any.
     */
    public Table comparedAs(TargetName other, List<Column> compared) {
        List<String> names = compared.stream().map(Column::sourceName).toList();
        List<Integer> own = keyColumns().stream()
                .map(column -> names.indexOf(column.sourceName()))
                .toList();
        List<Integer> alike = IntStream.range(0, compared.size())
                .filter(i -> compared.get(i).sourceType().comparesAlike())
                .boxed()
                .toList();
        List<Integer> all = IntStream.range(0, compared.size()).boxed().toList();
        List<Integer> by = hasKey() && !own.contains(-1) ? own : alike.isEmpty() ? all : alike;
        return new Table(
                source,
                other,
                null,
                Writers.SNOWFLAKE,
                compared,
                by,
                by,
                null,
                null,
                0,
                compared.size(),
                List.of(),
                false,
                skipped,
                null);
    }

    public Table ignoring(List<String> fields) {
        return new Table(
                source,
                target,
                view,
                writers,
                columns,
                key,
                identity,
                time,
                partitionBy,
                partitions,
                firstColumns,
                fields,
                appendOnly,
                skipped,
                sharding);
    }

    private Table with(TargetName name, List<Column> others, List<Integer> sorting, @Nullable Sharding cluster) {
        return new Table(
                source,
                name,
                view,
                writers,
                others,
                key,
                sorting,
                time,
                partitionBy,
                partitions,
                firstColumns,
                ignoreFields,
                appendOnly,
                skipped,
                cluster);
    }

    /**
     * The identity for a delete that has only some sorting values. Its tombstone ends nothing by itself, and the sweep then ends the
     * key's row.
     *
     * @param values in the order of the identity, with null for those that are not known
     */
    public Identity withPlaceholders(List<@Nullable Object> values) {
        List<@Nullable Object> whole = new ArrayList<>(values);
        for (int i = 0; i < whole.size(); i++) {
            if (whole.get(i) == null && hasKey() && !key.contains(identity.get(i))) {
                whole.set(i, columns.get(identity.get(i)).sourceType().placeholder());
            }
        }
        return new Identity(whole);
    }

    /** Whether one key can have several identities, as it can where {@code orderBy} has a column outside it. */
    public boolean hasMovableRows() {
        return hasKey() && identity.size() > key.size();
    }

    /** Whether a producer's write can leave an older row of its key behind, which the sink then has to end. */
    public boolean needsSweep() {
        return hasMovableRows() && !appendOnly && writers == Writers.KAFKA;
    }

    /** Whether the table has a key and a time, and is not sorted by that time. */
    public boolean hasUnsortedTime() {
        return hasKey() && time != null && !identity.contains(time);
    }

    public Optional<Column> timeColumn() {
        return Optional.ofNullable(time).map(columns::get);
    }

    public Identity identityOf(Row row) {
        @Nullable Object[] values = new Object[identity.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = row.get(identity.get(i));
        }
        return new Identity(Arrays.asList(values));
    }

    /** The Kafka key: the text of the key's value, or a JSON array of such texts if it has several columns. */
    public String keyOf(Identity of) {
        return key.size() == 1
                ? text(of.values().get(identity.indexOf(key.get(0))))
                : keyText(keyPartOf(of).values());
    }

    /** What to call a row in a message: its key, or all of its values if the table has none. */
    public String label(Identity of, @Nullable Row row) {
        return hasKey() || row == null ? keyOf(of) : keyText(row.values().subList(1, columns.size()));
    }

    /** What two rows of a table with no key have in common exactly if they are the same. */
    public List<@Nullable Object> content(Row row) {
        List<@Nullable Object> content = new ArrayList<>(columns.size());
        for (int i = hasKey() ? 0 : 1; i < columns.size(); i++) {
            Object value = columns.get(i).lineage().dropped() ? null : row.get(i);
            content.add(value == null ? null : columns.get(i).sourceType().normalize(value));
        }
        return content;
    }

    /** The values of the key's columns alone. */
    public Identity keyPartOf(Identity of) {
        return new Identity(key.stream()
                .<@Nullable Object>map(column -> of.values().get(identity.indexOf(column)))
                .toList());
    }

    public static String keyText(List<@Nullable Object> values) {
        ArrayNode texts = JsonNodeFactory.instance.arrayNode();
        values.forEach(value -> texts.add(text(value)));
        return values.size() == 1 ? texts.get(0).asText() : texts.toString();
    }

    private static String text(@Nullable Object value) {
        return value == null ? "NULL" : Values.text(value);
    }

    /** The partition that Kafka's Java client would choose for the key. */
    public int partitionOf(Identity of) {
        if (!hasKey()) {
            return partitions == 0 ? 0 : RowIdType.partitionOf(of.values().get(identity.size() - 1)) % partitions;
        }
        return partitions == 0 ? 0 : Utils.toPositive(Utils.murmur2(keyOf(of).getBytes(UTF_8))) % partitions;
    }

    public long minuteOf(Row row) {
        return time == null ? Minutes.NONE : Minutes.of(row.get(time));
    }

    /** The minute of an identity's row or, if it has none, of the identity itself. */
    public long minuteOf(Identity of, @Nullable Row row) {
        if (row != null) {
            return minuteOf(row);
        }
        int at = time == null ? -1 : identity.indexOf(time);
        return at < 0 ? Minutes.NONE : Minutes.of(of.values().get(at));
    }

    /** The indexes of the columns in which two rows differ. */
    public List<Integer> differences(Row one, Row other) {
        List<Integer> different = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            if (!columns.get(i).same(one.get(i), other.get(i))) {
                different.add(i);
            }
        }
        return different;
    }

    /** Whether two states of an identity are the same. Null stands for a row that is not there. */
    public boolean same(@Nullable Row one, @Nullable Row other) {
        if (one == null || other == null) {
            return one == null && other == null;
        }
        return differences(one, other).isEmpty();
    }

    /** @throws UnfitException if a value cannot be stored exactly */
    public void check(Row row) {
        for (int i = 0; i < columns.size(); i++) {
            if (i > 0 || hasKey()) {
                columns.get(i).check(row.get(i));
            }
        }
    }

    /** Whether each value is of its column's type, and can be stored exactly. */
    public boolean accepts(Row row) {
        try {
            IntStream.range(0, columns.size()).forEach(i -> columns.get(i).accept(row.get(i)));
            return true;
        } catch (UnfitException e) {
            return false;
        }
    }

    /** @throws UnfitException if producers may only add rows */
    public void requireChangeable() {
        if (appendOnly) {
            throw new UnfitException(this + (hasKey() ? " is `appendOnly`" : " has no key")
                    + ", so no producer can update or delete its rows");
        }
    }

    /** Whether ClickHouse could hold a row with this identity at all. */
    public boolean fits(Identity of) {
        return IntStream.range(0, identity.size())
                .allMatch(i -> columns.get(identity.get(i)).fits(of.values().get(i)));
    }

    @Override
    public String toString() {
        return source.toString();
    }
}

package dev.thaw.relay.engine;

import static dev.thaw.clickhouse.ClickHouseSql.literal;
import static dev.thaw.clickhouse.ClickHouseSql.name;
import static dev.thaw.clickhouse.ClickHouseSql.quote;

import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.ColumnDefault;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.type.UtcOffsetType;
import dev.thaw.model.type.Values;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.relay.format.ConnectorShape;
import dev.thaw.relay.format.FieldNames;
import dev.thaw.snowflake.KafkaConnectorTable;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The Kafka engine table and the materialized view with which ClickHouse reads a table's topic by itself. The view stores what the relay
 * would have, or fails.
 */
public final class KafkaEngine {
    private static final int PARTITION_BITS = 16;

    private final Table table;
    private final TopicFeed feed;
    private final Source source;
    private final FieldNames names;
    private final ConnectorShape shape;

    /**
     * @param records what the last of the topic's records were like
     * @param next the offset in each partition of the first record that the relay did not read
     */
    public record Source(String brokers, String group, URI registry, RecentRecords records, Map<Integer, Long> next) {}

    /** The view's queries, from the innermost out: the fields' texts, what they parse to, and the values. */
    private record View(
            List<String> texts,
            List<Requirement> ofRecord,
            List<String> parsed,
            List<String> values,
            List<Requirement> ofValues) {}

    public KafkaEngine(Table table, TopicFeed feed, Source source) {
        this.table = table;
        this.feed = feed;
        this.source = source;
        this.names = new FieldNames(table, feed.topic());
        this.shape = new ConnectorShape(table);
    }

    /** Why the engine would store other rows than the relay, though it could read the records. */
    public Optional<String> objection() {
        if (source.records.hasKeyInSeveralPartitions()) {
            return Optional.of(
                    "The topic has writes to one key in several partitions, and ClickHouse's Kafka engine would not keep their order.");
        }
        String again =
                "ClickHouse's Kafka engine may read a record again after a crash, and that would double its row, since ";
        if (!table.hasKey() && table.sharding() != null) {
            return Optional.of(again + "the table has shards and no key.");
        }
        return table.identityColumns().stream()
                .filter(column -> byDefault(column).filter(ColumnDefault::isNow).isPresent())
                .findFirst()
                .map(column -> again + "the table is sorted by " + column.targetName()
                        + ", whose default is the current time.");
    }

    /** None if there is an {@link #objection}, or if the engine cannot read such records as the relay has met. */
    public List<String> statements(RelayProgress.Layout layout) {
        return format(layout)
                .filter(format -> objection().isEmpty())
                .filter(format -> fromFields().stream()
                        .allMatch(column -> Cast.canRead(
                                column.sourceType(), format.field(column).encoding())))
                .map(format -> List.of(queue(format), view(format)))
                .orElse(List.of());
    }

    private Optional<EngineFormat> format(RelayProgress.Layout layout) {
        TopicConfig.Format format = feed.topic().format();
        if (layout.indirect() || format == TopicConfig.Format.DEBEZIUM) {
            return Optional.empty();
        } else if (format == TopicConfig.Format.JSON) {
            return Optional.of(new JsonFormat(names));
        }
        return shape.hasContent()
                ? Optional.empty()
                : AvroFormat.of(
                        source.records.schemas(),
                        fromFields(),
                        names,
                        column -> byDefault(column).isPresent(),
                        source.registry);
    }

    private boolean isMetadata(Column column) {
        return shape.hasMetadata() && column.sourceName().equals(KafkaConnectorTable.METADATA);
    }

    private List<Column> fromFields() {
        return table.columns().stream()
                .filter(column -> !shape.hasContent() && !column.sourceType().isDerived() && !isMetadata(column))
                .toList();
    }

    private TargetName sibling(String suffix) {
        return table.target().sibling(table.target().table() + suffix);
    }

    private String queue(EngineFormat format) {
        return """
                CREATE TABLE %s (
                    %s
                )
                ENGINE = Kafka
                SETTINGS kafka_broker_list = %s, kafka_topic_list = %s, kafka_group_name = %s, kafka_format = %s""".formatted(
                        name(sibling("_queue")),
                        String.join(",\n    ", format.declarations()),
                        literal(source.brokers),
                        literal(feed.topic().name()),
                        literal(source.group),
                        format.settings());
    }

    private String view(EngineFormat format) {
        View view =
                new View(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        view.ofRecord.add(isUnread());
        view.ofRecord.addAll(shape.hasContent() ? List.of() : format.requirements());
        view.ofRecord.addAll(shape.hasMetadata() ? ConnectorColumns.REQUIREMENTS : List.of());
        for (Column column : table.valueColumns()) {
            if (column.sourceType() instanceof UtcOffsetType) {
                String text = namesOf(table.columns().get(table.columns().indexOf(column) - 1))
                        .text();
                view.values.add("if(isNull(%s), NULL, %s) AS %s".formatted(text, TimeCasts.offset(text), name(column)));
            } else {
                add(column, field(column, format), view);
            }
        }
        if (!table.hasKey()) {
            addRowId(view);
        }
        // In a query of its own, since ClickHouse would otherwise analyse it anew for each column.
        List<String> once = new ArrayList<>(shape.hasContent() ? List.of("raw") : format.prepared());
        once.addAll(shape.hasMetadata() ? ConnectorColumns.VIRTUAL : List.of("_partition", "_offset"));
        String inner = select(
                format.functions(),
                view.texts,
                nested(select(List.of(), once, name(sibling("_queue")), List.of())),
                view.ofRecord);
        String middle = select(
                List.of(), Stream.concat(Stream.of("*"), view.parsed.stream()).toList(), nested(inner), List.of());
        return "CREATE MATERIALIZED VIEW " + name(sibling("_from_kafka")) + " TO " + name(table.target()) + " AS\n"
                + select(
                        Stream.concat(Cast.FUNCTIONS.stream(), TimeCasts.FUNCTIONS.stream())
                                .toList(),
                        view.values,
                        nested(middle),
                        view.ofValues)
                // Without it, ClickHouse creates no view that writes a MATERIALIZED column, as the row id is.
                + (table.hasKey() ? "" : "\nSETTINGS allow_materialized_view_with_bad_select = 1");
    }

    /** The engine may read a record again, which must give the same row. Thaw's own ids are not negative. */
    private void addRowId(View view) {
        String id = quote(Definition.ROW_ID);
        view.texts.add("-1 - toInt64(bitShiftLeft(_offset, %s) + _partition) AS %s".formatted(PARTITION_BITS, id));
        view.values.add(id);
    }

    private Requirement isUnread() {
        List<Long> next = IntStream.rangeClosed(0, source.next.keySet().stream().reduce(0, Math::max))
                .mapToObj(partition -> source.next.getOrDefault(partition, 0L))
                .toList();
        return new Requirement(
                "_offset >= " + next + "[_partition + 1]",
                "A record lies before the offsets at which Thaw stopped, so the group was reset or the topic was created again");
    }

    private Field field(Column column, EngineFormat format) {
        if (isMetadata(column)) {
            return ConnectorColumns.metadata(shape, source.records.timestampType(), names.encodingOf(column));
        } else if (shape.hasContent()) {
            return column.sourceName().equals(KafkaConnectorTable.CONTENT)
                    ? ConnectorColumns.CONTENT
                    : new Field("CAST(NULL, 'Nullable(String)')", "1", "0", null);
        }
        return format.field(column);
    }

    private void add(Column column, Field field, View view) {
        Cast.Names its = namesOf(column);
        Optional<ColumnDefault> byDefault = byDefault(column);
        Optional<String> fill = byDefault.flatMap(KafkaEngine::text);
        view.texts.add(fill.map(text -> "if(%s, %s, %s)".formatted(field.isMissing(), text, field.text()))
                        .orElse(field.text())
                + " AS " + its.text());
        if (byDefault.isPresent() && fill.isEmpty()) {
            view.ofRecord.add(new Requirement(
                    "NOT (" + field.isMissing() + ")",
                    "A record lacks " + column.targetName() + ", whose default only Snowflake could work out"));
        }
        Cast cast = Cast.of(table, column, its, field.encoding());
        if ((cast.parsed() + cast.isExact()).contains(its.isNumber())) {
            view.texts.add(field.isNumber() + " AS " + its.isNumber());
        }
        view.parsed.add(cast.parsed() + " AS " + its.parsed());
        view.values.add(cast.value() + " AS " + name(column));
        view.ofValues.add(new Requirement(
                "if(isNull(%s), %s, %s)".formatted(its.text(), column.acceptsNull() ? 1 : 0, cast.isExact()),
                "A record has a value that this view cannot store exactly in " + column.targetName()));
    }

    private static Cast.Names namesOf(Column column) {
        String name = column.targetName();
        return new Cast.Names(quote(name + " (text)"), quote(name + " (is a number)"), quote(name + " (parsed)"));
    }

    private Optional<ColumnDefault> byDefault(Column column) {
        return Optional.ofNullable(feed.defaults().get(column.sourceName()))
                .filter(sql -> column.isInSource() && !sql.equalsIgnoreCase("NULL"))
                .map(sql -> new ColumnDefault(column, sql));
    }

    /** The current time has only the digits that both warehouses keep. */
    private static Optional<String> text(ColumnDefault byDefault) {
        Column column = byDefault.column();
        if (!byDefault.isNow()) {
            return byDefault.constant().map(value -> literal(Values.text(value)));
        }
        String zone = literal(byDefault.zone().getId());
        return Optional.of(
                byDefault.isToday()
                        ? "toString(toDate(now(" + zone + ")))"
                        : "toString(now64(%s, %s))"
                                .formatted(
                                        column.targetType().isString()
                                                ? 9
                                                : column.targetType().scale(),
                                        zone));
    }

    private static String select(
            List<String> aliases, List<String> columns, String from, List<Requirement> requirements) {
        return (aliases.isEmpty() ? "" : "WITH\n    " + String.join(",\n    ", aliases) + "\n")
                + "SELECT\n    " + String.join(",\n    ", columns)
                + "\nFROM " + from
                + (requirements.isEmpty() ? "" : "\nWHERE " + Requirement.all(requirements));
    }

    private static String nested(String query) {
        return "(\n" + query + "\n)";
    }
}

package dev.thaw.relay.handover;

import dev.thaw.model.Formats;
import dev.thaw.model.table.Row;
import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.snowflake.KafkaConnectorTable;
import dev.thaw.snowflake.KafkaConnectorTable.Loaded;
import dev.thaw.snowflake.KafkaConnectorTable.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The reasons to doubt that a connector's table says where the connector stopped, or that the relay would go on as it did. */
public record ConnectorDoubts(TopicView topic, ConnectorRows rows, RowSamples samples) {
    static final String NAME_THE_GROUP =
            "set `start: {group: connect-NAME}` with the connector's name, and run `thaw init`";

    private static final int SAMPLED_PARTITIONS = 8;
    private static final int SAMPLED_RECORDS = 3;

    /**
     * Questions for the operator.
     *
     * @param offsets where the relay would start
     */
    List<String> about(Loaded loaded, Map<Integer, Long> offsets) {
        List<String> questions = new ArrayList<>();
        if (loaded.unplaced() > 0) {
            questions.add(KafkaConnectorTable.METADATA + " has no offset in " + Formats.count(loaded.unplaced(), "row")
                    + ". If the connector has stored offsets since, run `thaw handover`. If not, " + NAME_THE_GROUP
                    + ".");
        }
        Map<Integer, Long> unloaded = new TreeMap<>(offsets);
        unloaded.keySet().removeAll(loaded.next().keySet());
        SortedSet<Integer> absent = partitionsWithRecords(unloaded, topic.ends());
        if (!absent.isEmpty()) {
            questions.add(
                    "The table has no row from the partitions " + absent
                            + ", though they have records. If their rows were deleted, " + NAME_THE_GROUP
                            + ". If the connector never loaded them, run `thaw handover`, and the relay reads them from their start.");
        }
        // The group of a sink that still runs is another connector's.
        for (String group : topic.sinkGroups()) {
            Map<Integer, Long> committed = topic.committed(group);
            if (RelayProgress.behind(offsets, committed) > 0
                    && !topic.isReadBy(group)
                    && !partitionsWithRecords(loaded.next(), committed).isEmpty()) {
                questions.add("The table ends at " + loaded.next() + ", and the group " + group + " has read on to "
                        + committed + ". If the rows between were deleted, " + NAME_THE_GROUP
                        + ". If the table never had them, run `thaw handover`.");
            }
        }
        differentRow(loaded.next()).ifPresent(questions::add);
        return questions;
    }

    /** Offsets alone cannot tell, since tombstones and the ends of transactions have some too. */
    SortedSet<Integer> partitionsWithRecords(Map<Integer, Long> from, Map<Integer, Long> to) {
        SortedSet<Integer> found = new TreeSet<>();
        topic.read(from, to, record -> record.value() == null || !found.add(record.partition()));
        return found;
    }

    /** Compares the last rows that the connector loaded before these offsets, as far as Kafka still has their records. */
    public Optional<String> differentRow(Map<Integer, Long> next) {
        Map<Integer, Long> from = new TreeMap<>();
        next.entrySet().stream()
                .limit(SAMPLED_PARTITIONS)
                .forEach(end -> from.put(end.getKey(), Math.max(0, end.getValue() - SAMPLED_RECORDS)));
        Map<Place, Row> loaded = rows.rowsFrom(from);
        TreeMap<Integer, String> differences = new TreeMap<>();
        topic.read(from, next, record -> {
            Optional.ofNullable(loaded.get(new Place(record.partition(), record.offset())))
                    .flatMap(row -> samples.difference(record, row))
                    .ifPresent(found -> differences.put(record.partition(), found));
            return true;
        });
        return differences.values().stream()
                .findFirst()
                .map(
                        found -> found
                                + " Check `topic.format`, `topic.encodings` and the connector's transforms. To accept that new rows differ so, run `thaw handover`.");
    }
}

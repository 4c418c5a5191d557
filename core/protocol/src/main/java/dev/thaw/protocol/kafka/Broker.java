package dev.thaw.protocol.kafka;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** All that the roles ask of Kafka. {@link KafkaClients} is the real one, and the simulation has one in memory. */
public interface Broker {
    /** A reader for a loop that polls all the time. */
    TopicReader reader();

    /** A reader for a caller that asks where a topic ends, and reads only that far. */
    TopicReader onDemandReader();

    /** Fences whichever instance had the id before, and ends the transaction that it left open. */
    FencedWriter fence(String transactionalId);

    /** Sends outside any transaction. */
    Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record);

    /** The end of each partition: past open transactions too, or as far as a committed reader can get now. */
    List<Long> ends(String topic, int partitions, IsolationLevel isolation);

    /** How far each can be read now, with one request. One that gives no answer is left out, and holds up the others only briefly. */
    Map<TopicPartition, Long> readableEnds(Collection<TopicPartition> partitions);

    /** The id of each of these topics that exists. A topic gets a new one when it is created again. */
    Map<String, String> topicIds(Collection<String> topics);

    /** Creates a topic of one partition, with the replicas and the settings of another. */
    void createLike(String topic, String model);

    /** For questions about a topic, such as one of the user's. */
    TopicView topic(String name);

    /** Deletes each partition's records before the offset. */
    void deleteBefore(Map<TopicPartition, Long> offsets);

    /** Where a topic of one partition ends. A read up to there waits for the transactions that are open now. */
    default long end(String topic) {
        return ends(topic, 1, IsolationLevel.READ_UNCOMMITTED).get(0);
    }

    default boolean exists(String topic) {
        return !topicIds(List.of(topic)).isEmpty();
    }
}

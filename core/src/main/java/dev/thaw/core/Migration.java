package dev.thaw.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.config.Environment;
import dev.thaw.core.control.ControlLog;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.held.HeldChanges;
import dev.thaw.core.held.HeldLog;
import dev.thaw.core.kafka.CompactedTopic;
import dev.thaw.core.kafka.KafkaClients;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.log.LiveLog;
import dev.thaw.core.log.Positions;
import dev.thaw.core.parity.Ledger;
import dev.thaw.core.parity.ParityEvent;
import dev.thaw.core.ruling.RecordValidator;
import dev.thaw.core.ruling.RulingLog;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.TargetName;
import dev.thaw.core.wire.ChangeDecoder;
import dev.thaw.core.wire.SchemaRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;

/** One process's connection to a migration: its Kafka clients, control log and boards. Safe for several threads. */
public final class Migration implements AutoCloseable {
    private static final Duration RECENT = Duration.ofMillis(190);

    private final String name;
    private final KafkaClients kafka;
    private final SchemaRegistry registry;
    private final ControlLog controlLog;
    private final RulingLog rulings;
    private final CompactedTopic verdicts;
    private final Map<TargetName, Board> boards = new ConcurrentHashMap<>();
    private final Map<TargetName, HeldLog> heldLogs = new ConcurrentHashMap<>();
    private final KafkaProducer<byte[], byte[]> producer;

    public Migration(String name, Environment environment, Map<String, String> kafkaProperties) {
        this.name = name;
        this.registry = new SchemaRegistry(environment);
        this.kafka = new KafkaClients(environment, kafkaProperties);
        this.controlLog = new ControlLog(kafka, name);
        this.rulings = new RulingLog(kafka, name);
        this.verdicts = new CompactedTopic(kafka, Topics.verdicts(name));
        this.producer = kafka.producer();
    }

    public String name() {
        return name;
    }

    public KafkaClients kafka() {
        return kafka;
    }

    public SchemaRegistry registry() {
        return registry;
    }

    public ControlLog controlLog() {
        return controlLog;
    }

    public RulingLog rulings() {
        return rulings;
    }

    /** As the control log stands now. */
    public TableControl control(TargetName target) {
        return controlLog.table(target, Duration.ZERO);
    }

    /** As the control log stood a moment ago, for loops. */
    public TableControl recentControl(TargetName target) {
        return controlLog.table(target, RECENT);
    }

    public Topics topics(Table table) {
        return Topics.of(name, table.target());
    }

    public Board board(Table table) {
        return boards.computeIfAbsent(table.target(), target -> new Board(kafka, topics(table)));
    }

    /** At least the held changes that this progress of the bridge includes. */
    public List<HeldChanges> held(Table table, BridgeProgress progress) {
        return heldLogs.computeIfAbsent(table.target(), target -> new HeldLog(kafka, topics(table)))
                .read(progress);
    }

    public Optional<Ledger> ledger(Table table) {
        return verdicts.get(table.target().toString(), Ledger.class, RECENT);
    }

    public ChangeDecoder decoder(TableControl control) {
        return new ChangeDecoder(control.table(), control.defined().schemaId(), registry);
    }

    public RecordValidator validator(TableControl control) {
        return new RecordValidator(this, control);
    }

    public LiveLog liveLog(Table table, Positions from) {
        return new LiveLog(kafka, topics(table), from);
    }

    /** Sends outside any transaction. */
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
        return producer.send(record);
    }

    public <T> void post(Table table, Board.Entry<T> entry, T value) {
        Waiting.result(send(board(table).record(entry, value)));
    }

    public ProducerRecord<byte[], byte[]> parityRecord(Table table, ParityEvent event) {
        return new ProducerRecord<>(
                Topics.parity(name), 0, table.target().toString().getBytes(UTF_8), Stored.write(event));
    }

    /** Where {@code dual} ends now, sealed or not. */
    public Positions dualEnd(Table table) {
        return new Positions(kafka.ends(topics(table).dual(), table.partitions(), IsolationLevel.READ_COMMITTED));
    }

    /** Where the live log ends now. Records that wait to be forwarded are not in it yet. */
    public Positions logEnd(Table table) {
        // In this order, so that an end in dual is never one past a seal.
        Positions dualEnd = dualEnd(table);
        if (board(table).getSettled(Board.FORWARDER).isEmpty()) {
            return dualEnd;
        }
        return new Positions(
                kafka.ends(topics(table).main(), table.partitions(), IsolationLevel.READ_COMMITTED).stream()
                        .map(offset -> Positions.MAIN + offset)
                        .toList());
    }

    /** Refuses to go on if a topic is not the one whose offsets were stored. */
    public void requireSameTopics(TableControl control) {
        Map<String, String> expected = new TreeMap<>(control.defined().topicIds());
        if (control.phase().isOver()) {
            expected.remove(topics(control.table()).backlog());
        }
        Map<String, String> actual = kafka.topicIds(expected.keySet());
        expected.forEach((topic, id) -> {
            if (!id.equals(actual.get(topic))) {
                throw ThawException.refused("The topic " + topic + " was deleted"
                        + (actual.containsKey(topic) ? " and created again, so its offsets have restarted" : "")
                        + ". Thaw does not skip records. See docs/failures.md for the way on.");
            }
        });
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(2));
        boards.values().forEach(Board::close);
        verdicts.close();
        rulings.close();
        controlLog.close();
        kafka.close();
    }
}

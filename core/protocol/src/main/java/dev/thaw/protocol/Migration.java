package dev.thaw.protocol;

import dev.thaw.core.ThawException;
import dev.thaw.model.Sleeper;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.deadletter.HeldLog;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.CompactedTopic;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.log.LiveLogEnd;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.ruling.DefinitionRulings;
import dev.thaw.protocol.ruling.RecordValidator;
import dev.thaw.protocol.ruling.RulingLog;
import dev.thaw.protocol.ruling.SchemaGrace;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.SchemaLookup;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Opens what a migration keeps in Kafka, and shares it within a process. It is for the code that wires a role or a
 * command together: a loop takes only the parts that it uses. Safe for several threads.
 */
public final class Migration implements AutoCloseable {
    private final String name;
    private final Broker broker;
    private final SchemaLookup schemas;
    private final Clock clock;
    private final Sleeper sleeper;
    private final ControlLog controlLog;
    private final RulingLog rulings;
    private final CompactedTopic verdicts;
    private final SurveyReader surveys;
    private final Map<TargetName, ProgressStore> stores = new ConcurrentHashMap<>();
    private final Map<TargetName, HeldLog> heldLogs = new ConcurrentHashMap<>();

    public Migration(String name, Broker broker, SchemaLookup schemas, Clock clock, Sleeper sleeper) {
        this.name = name;
        this.broker = broker;
        this.schemas = schemas;
        this.clock = clock;
        this.sleeper = sleeper;
        this.controlLog = new ControlLog(broker, name, clock);
        this.rulings = new RulingLog(broker, name);
        this.surveys = new SurveyReader(clock);
        this.verdicts = new CompactedTopic(broker, Topics.verdicts(name), clock);
    }

    /** Every table at a glance, as Kafka had it at most so long ago. */
    public Survey survey(Duration maxAge) {
        return surveys.survey(this, maxAge);
    }

    /** The same for these tables alone, as Kafka has them now. */
    public Survey surveyOf(Set<TargetName> targets) {
        Map<TargetName, TableControl> tables = new HashMap<>(controlLog.tables(Duration.ZERO));
        tables.keySet().retainAll(targets);
        return new SurveyReader(clock).take(this, tables);
    }

    public String name() {
        return name;
    }

    public Broker broker() {
        return broker;
    }

    public Clock clock() {
        return clock;
    }

    public Sleeper sleeper() {
        return sleeper;
    }

    public ControlLog controlLog() {
        return controlLog;
    }

    public RulingLog rulings() {
        return rulings;
    }

    public CompactedTopic verdicts() {
        return verdicts;
    }

    public Topics topics(Table table) {
        return new Topics(name, table.target());
    }

    public ProgressStore progress(Table table) {
        return stores.computeIfAbsent(table.target(), target -> new ProgressStore(broker, topics(table), clock));
    }

    public HeldLog heldLog(Table table) {
        return heldLogs.computeIfAbsent(table.target(), target -> new HeldLog(broker, topics(table)));
    }

    public ChangeDecoder decoder(TableControl control) {
        return decoder(control, control.definitionNumber());
    }

    private ChangeDecoder decoder(TableControl control, int definition) {
        ControlRecord.Defined defined = control.definitions().get(definition);
        ChangeDecoder decoder = new ChangeDecoder(defined.table(), defined.schemaId(), schemas);
        control.definitions().forEach(other -> decoder.know(other.schemaId(), other.table()));
        return decoder;
    }

    public SchemaGrace grace(TableControl control) {
        return new SchemaGrace(controlLog, progress(control.table()), verdicts, control, clock, sleeper);
    }

    public RecordValidator validator(TableControl control) {
        LiveLogEnd end = logEnd(control.table());
        var definitions = new DefinitionRulings(rulings, end, grace(control), number -> decoder(control, number));
        return new RecordValidator(decoder(control), rulings, end, definitions, clock, sleeper);
    }

    public LiveLog liveLog(Table table, Positions from) {
        return new LiveLog(broker, topics(table), from);
    }

    /** From its start. */
    public LiveLog liveLog(Table table) {
        return liveLog(table, Positions.start(table.partitions()));
    }

    public LiveLogEnd logEnd(Table table) {
        return new LiveLogEnd(broker, topics(table), table.partitions(), progress(table));
    }

    /** Fences any earlier instance of the role on the table. */
    public FencedWriter fence(Table table, RoleName role) {
        return fence(table, role.toString());
    }

    /** Fences any earlier worker on one split of the table's snapshot. */
    public FencedWriter fenceSplit(Table table, int split) {
        return fence(table, "split." + split);
    }

    private FencedWriter fence(Table table, String writer) {
        Topics topics = topics(table);
        return new DeadLetterCreator(broker.fence(topics.prefix() + "." + writer), broker, topics, progress(table));
    }

    /** Refuses to go on if a topic is not the one whose offsets were stored. */
    public void requireSameTopics(TableControl control) {
        requireSameTopics(control, broker::topicIds);
    }

    void requireSameTopics(TableControl control, Function<Set<String>, Map<String, String>> topicIds) {
        Map<String, String> expected = new TreeMap<>(control.defined().topicIds());
        Map<String, String> actual = topicIds.apply(expected.keySet());
        String backlog = topics(control.table()).backlog();
        expected.forEach((topic, id) -> {
            if (!isSame(id, actual.get(topic)) && !(topic.equals(backlog) && isOver(control))) {
                throw ThawException.refused("The topic " + topic + " was deleted"
                        + (actual.containsKey(topic) ? " and created again, so its offsets have restarted" : "")
                        + ". Thaw does not skip records. See docs/failures.md for the way on.");
            }
        });
    }

    /** A broker that has no ids, as Redpanda long had not, gives zero. It may have been upgraded since. */
    private static boolean isSame(String stored, @Nullable String actual) {
        return actual != null
                && (stored.equals(actual) || List.of(stored, actual).contains(Uuid.ZERO_UUID.toString()));
    }

    /** A migration's end deletes the backlog, and may have come after the caller read the control log. */
    private boolean isOver(TableControl seen) {
        return seen.phase().isOver()
                || controlLog.current(seen.target()).phase().isOver();
    }

    @Override
    public void close() {
        rulings.close();
        controlLog.close();
    }
}

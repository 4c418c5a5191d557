package dev.thaw.protocol.progress;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.json.VersionedJson;
import dev.thaw.liveness.Claim;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.CompactedTopic;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A table's state topic: where each role posts its progress and health for the others. */
public final class ProgressStore {
    public static final Entry<BridgeProgress> BRIDGE = new Entry<>("bridge", BridgeProgress.class);
    public static final Entry<ClickHouseProgress> CLICKHOUSE = new Entry<>("sink-clickhouse", ClickHouseProgress.class);
    public static final Entry<SnowflakeProgress> SNOWFLAKE = new Entry<>("sink-snowflake", SnowflakeProgress.class);
    public static final Entry<ForwarderProgress> FORWARDER = new Entry<>("forwarder", ForwarderProgress.class);

    public static final Entry<RelayProgress> RELAY = new Entry<>("relay", RelayProgress.class);
    public static final Entry<RebuildProgress> REBUILD = new Entry<>("rebuild", RebuildProgress.class);
    public static final Entry<TargetWatch> TARGET = new Entry<>("target", TargetWatch.class);
    public static final Entry<Hazards> HAZARDS = new Entry<>("hazards", Hazards.class);

    /** Until when a command wants checkpoints as fast as they come, whatever the interval. */
    public static final Entry<Instant> HURRY = new Entry<>("hurry", Instant.class);

    /** Until when a command is comparing the table, so that its topics are not to be trimmed. */
    public static final Entry<Instant> COMPARING = new Entry<>("comparing", Instant.class);

    /** Up to when, on Snowflake's clock, the operator has checked that DDL has given no skipped column another name. */
    public static final Entry<Instant> SKIP_CONFIRMED = new Entry<>("skip.confirmed", Instant.class);

    /** When the target became an ordinary table. Whatever has its name after that is not Thaw's. */
    public static final Entry<Instant> HANDED_OVER = new Entry<>("handed-over", Instant.class);

    private static final Duration RECENT = Duration.ofMillis(90);

    /** Longer than the time between two looks at many tables. */
    private static final Duration HURRIED_FOR = Duration.ofSeconds(10);

    private static final Duration URGENT_FOR = Duration.ofMillis(1_500);
    private static final Duration TO_RENEW = Duration.ofSeconds(1);

    private final Broker kafka;
    private final Clock clock;
    private final String topic;
    private final CompactedTopic values;
    private final Duration maxAge;

    public record Entry<T>(String key, Class<T> type) {}

    public ProgressStore(Broker kafka, Topics topics, Clock clock) {
        this(kafka, clock, new CompactedTopic(kafka, topics.state(), clock), RECENT);
    }

    private ProgressStore(Broker kafka, Clock clock, CompactedTopic values, Duration maxAge) {
        this.kafka = kafka;
        this.clock = clock;
        this.topic = values.partition().topic();
        this.values = values;
        this.maxAge = maxAge;
    }

    /** The same store, for a reader to whom values of this age are new enough. */
    public ProgressStore within(Duration age) {
        return new ProgressStore(kafka, clock, values, age);
    }

    public CompactedTopic topic() {
        return values;
    }

    public static Entry<Health> health(RoleName role) {
        return new Entry<>(role + ".health", Health.class);
    }

    /** When an instance of the role last started, or took the table over. What was seen before that proves nothing. */
    public static Entry<Instant> started(RoleName role) {
        return new Entry<>(role + ".started", Instant.class);
    }

    public <T> Optional<T> get(Entry<T> entry) {
        return values.get(entry.key, entry.type, maxAge);
    }

    /** Setting a table up is the operator's first word on it. */
    public Instant skipConfirmed(TableControl control) {
        return get(SKIP_CONFIRMED).orElse(control.startedAt());
    }

    /** Keeps the table's topics from being trimmed until it is closed. A comparison reads them from its checkpoint on. */
    public Claim holdUpTrimming() {
        return new Claim(Duration.ofSeconds(30), clock, until -> post(COMPARING, until))
                .hold(Waiting.daemon("pause of trimming"));
    }

    /** Whether a command is waiting for fresh evidence. */
    public boolean isHurried() {
        return get(HURRY).filter(clock.instant()::isBefore).isPresent();
    }

    /**
     * Whether a waiting command needs another look at a warehouse. Most need only the first few, so the later ones are further apart.
     *
     * @param last when the last look ended
     * @param behind how far in the past lies what a look shows
     */
    public boolean isHurriedLookDue(Instant last, Duration behind) {
        Instant now = clock.instant();
        return get(HURRY)
                .filter(now::isBefore)
                .map(until -> until.minus(HURRIED_FOR).plus(behind).plus(URGENT_FOR))
                .filter(urgentUntil -> !now.isBefore(last.plusMillis(now.isBefore(urgentUntil) ? 250 : 1_000)))
                .isPresent();
    }

    /** Asks for fresh evidence. Whoever waits for it has to call this several times a second. */
    public void hurry() {
        Instant now = clock.instant();
        if (get(HURRY).filter(now.plus(HURRIED_FOR.dividedBy(2))::isBefore).isEmpty()) {
            post(HURRY, now.plus(HURRIED_FOR));
        }
    }

    /** Lets the roles calm down after a moment, in which another command that still waits renews the request. */
    @SuppressWarnings("FutureReturnValueIgnored") // If the record is lost, the request runs out by itself.
    public void endHurry() {
        kafka.send(record(HURRY, clock.instant().plus(TO_RENEW)));
    }

    /** Includes all that was committed before the call, and may have to wait for it. */
    public <T> Optional<T> getSettled(Entry<T> entry) {
        return values.getSettled(entry.key, entry.type);
    }

    public <T> ProducerRecord<byte[], byte[]> record(Entry<T> entry, T value) {
        return new ProducerRecord<>(topic, 0, entry.key.getBytes(UTF_8), VersionedJson.write(value));
    }

    /** Writes outside any transaction, and waits until Kafka has it. */
    public <T> void post(Entry<T> entry, T value) {
        Waiting.result(kafka.send(record(entry, value)));
    }

    /** Returns how far ClickHouse is once it can be compared at the checkpoint, or nothing if the lease ended first. */
    public Optional<SinkOffsets> awaitClickHouse(Lease lease, Checkpoint checkpoint) {
        Supplier<Optional<SinkOffsets>> reached =
                () -> get(CLICKHOUSE).map(ClickHouseProgress::settled).filter(offsets -> offsets.reached(checkpoint));
        return lease.await(() -> reached.get().isPresent()) ? reached.get() : Optional.empty();
    }
}

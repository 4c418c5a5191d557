package dev.thaw.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ForwarderTest {
    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);

    @BeforeEach
    void endTheBackfill() {
        it.moveTo(Phase.DUAL_WRITE);
    }

    @Test
    void nothingIsMarkedOrForwardedBeforeTheCutover() {
        send("early");

        runFor(Duration.ofSeconds(10));

        assertThat(read(it.topics.dual(), 0)).containsExactly("early");
        assertThat(read(it.topics.main(), 0)).isEmpty();
    }

    @Test
    void whatReachesDualAfterTheSealIsForwardedOnceAndInOrderAcrossRestarts() {
        send("early");
        String marker = cutOver();
        List<String> late = IntStream.range(0, 50).mapToObj(Integer::toString).toList();
        late.forEach(this::send);

        runUntil(() -> !read(it.topics.main(), 0).isEmpty());
        assertThat(read(it.topics.main(), 0)).hasSizeLessThan(late.size());
        runFor(Duration.ofSeconds(10));

        assertThat(read(it.topics.dual(), 0)).startsWith("early", marker, "0");
        assertThat(read(it.topics.dual(), 1)).containsExactly(marker);
        assertThat(read(it.topics.main(), 0)).isEqualTo(late);
    }

    @Test
    void aSecondCutoversMarkerFollowsTheRecordsThatCameBeforeIt() {
        cutOver();
        it.moveTo(Phase.DUAL_WRITE);
        send("between");

        String marker = cutOver();
        send("after");
        runFor(Duration.ofSeconds(10));

        assertThat(read(it.topics.main(), 0)).containsExactly("between", marker, "after");
        assertThat(read(it.topics.main(), 1)).containsExactly(marker);
    }

    /** Returns the cutover's marker as {@link #read} shows it. */
    private String cutOver() {
        it.moveTo(Phase.CUT_OVER);
        long revision = it.control().lastCutover();
        runUntil(() -> it.progress
                .get(ProgressStore.FORWARDER)
                .filter(progress -> progress.marked() == revision)
                .isPresent());
        return "marker " + revision;
    }

    private void send(String text) {
        it.send(0, text.getBytes(UTF_8));
    }

    private void runFor(Duration duration) {
        Instant end = it.world.instant().plus(duration);
        runUntil(() -> it.world.instant().isAfter(end));
    }

    private void runUntil(BooleanSupplier condition) {
        new Forwarder(it.migration).run(it.leaseUntil(condition), it.control());
    }

    private List<String> read(String topic, int partition) {
        return it.kafka.records(new TopicPartition(topic, partition)).stream()
                .map(record -> {
                    OptionalLong revision = Markers.revision(record.headers());
                    return revision.isPresent() ? "marker " + revision.getAsLong() : new String(record.value(), UTF_8);
                })
                .toList();
    }
}

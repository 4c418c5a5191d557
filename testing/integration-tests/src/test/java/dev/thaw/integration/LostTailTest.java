package dev.thaw.integration;

import static dev.thaw.integration.Scenario.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.producer.TableProducer;
import dev.thaw.sandbox.Sandbox;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** A broker that loses the end of a log, in a sandbox of its own. */
@Tag("slow")
@ResourceLock(Services.ANOTHER_SANDBOX)
@StartsEarly
class LostTailTest {

    @Test
    void theTableStaysStoppedOnceTheLogHasGrownPastTheOldOffset(@TempDir Path directory) throws Exception {
        try (Sandbox sandbox = Sandbox.start(directory.resolve("sandbox"));
                Scenario it = new Scenario(directory, new Environment(sandbox.environment()))) {
            it.orders().migrate();
            LongStream.range(0, 20).forEach(id -> it.sendToDual(id, Instant.EPOCH, "lost"));
            it.verifyEqual();
            it.stop();
            String dual = it.topics().dual();

            sandbox.kill(Sandbox.Service.KAFKA);
            try (Stream<Path> files = Files.walk(directory.resolve("sandbox/kafka"))) {
                for (Path segment : files.filter(file -> file.toString().contains(dual)
                                && file.toString().endsWith(".log"))
                        .toList()) {
                    try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                        log.truncate(log.size() / 2);
                    }
                }
            }
            sandbox.restart(Sandbox.Service.KAFKA);
            TableProducer producer = it.producer();
            LongStream.range(100, 200).forEach(id -> producer.upsert(order(id, "after")));
            producer.flush();
            it.start();

            it.awaitGateReason("sink-clickhouse is waiting: Kafka has lost records of " + dual);
            it.awaitGateReason("sink-snowflake is waiting: Kafka has lost records of " + dual);
            assertThat(it.clickhouse("SELECT count() FROM $C.orders")).isEqualTo("20");
            assertThat(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS")).isEqualTo("20");
        }
    }
}

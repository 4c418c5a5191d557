package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.Waiting;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
@StartsEarly
class SlowKafkaTest extends ScenarioTest {
    @Test
    void aCommandWaitsForKafkaAsLongAsItWasToldTo() throws IOException {
        it.orders().insertOrders(3).migrate();
        TcpProxy kafka = it.closeLater(new TcpProxy(it.environment, "KAFKA_BOOTSTRAP_SERVERS"));
        kafka.pause();

        CompletableFuture<Result> patient = verify(kafka, "verify", "--wait", "3m");
        assertThat(verify(kafka, "verify").join().exits(3).err()).contains("Kafka did not answer");
        assertThat(Waiting.until(Duration.ofSeconds(2), patient::isDone)).isFalse();
        kafka.resume();

        assertThat(patient.join().exits(0).out()).contains("equal, 3 rows");
    }

    private CompletableFuture<Result> verify(TcpProxy kafka, String... arguments) {
        return CompletableFuture.supplyAsync(
                () -> it.thaw(kafka.insteadIn(it.environment), "", arguments), Waiting.daemon("verify"));
    }
}

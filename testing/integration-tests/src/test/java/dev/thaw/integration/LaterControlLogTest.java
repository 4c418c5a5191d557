package dev.thaw.integration;

import static dev.thaw.integration.Scenario.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.protocol.kafka.Topics;
import org.junit.jupiter.api.Test;

/** An application keeps its library while later releases write to the control log. */
class LaterControlLogTest extends ScenarioTest {
    @Test
    void aProducerStopsOnlyAtADefinitionOfItsOwnTableThatItCannotRead() {
        String target = it.orders().init().table().target().toString();
        String definition = """
                {"format": 9, "value": {"type": "defined", "table": {"target": {"database": "$C", "table": "%s"}}}}""";

        append("{\"format\": 9, \"value\": {\"type\": \"new\"}}");
        append(definition.formatted("another"));
        assertThat(it.producer(target).upsert(order(1, "sent")).join().hasOffset())
                .isTrue();

        append(definition.formatted("orders"));
        assertThatThrownBy(() -> it.producer(target))
                .hasMessageContaining("has format 9")
                .hasMessageContaining("Upgrade Thaw");
    }

    private void append(String record) {
        it.send(Topics.control(it.context().name()), 0, it.expand(record).getBytes(UTF_8));
    }
}

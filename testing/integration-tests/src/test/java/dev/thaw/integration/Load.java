package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Keeps a producer sending, and remembers what became of each send. */
final class Load implements AutoCloseable {
    private final List<CompletableFuture<RecordMetadata>> sends = Collections.synchronizedList(new ArrayList<>());
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> sending;

    /** Calls {@code send} with 0, 1, 2 and so on, a hundred times a second. */
    Load(IntFunction<CompletableFuture<RecordMetadata>> send) {
        sending = clock.scheduleAtFixedRate(() -> sends.add(send.apply(sends.size())), 0, 10, TimeUnit.MILLISECONDS);
    }

    int sent() {
        return sends.size();
    }

    void awaitMore(int count) {
        int wanted = sent() + count;
        Scenario.eventually().until(() -> sent() >= wanted);
    }

    /** Stops, and returns where each record went. Fails if any send did. */
    List<RecordMetadata> stop() {
        assertThat(sending).as("a send threw").isNotDone();
        close();
        return sends.stream().map(CompletableFuture::join).toList();
    }

    @Override
    public void close() {
        clock.shutdown();
        Scenario.eventually().until(clock::isTerminated);
    }
}

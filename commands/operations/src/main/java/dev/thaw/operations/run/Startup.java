package dev.thaw.operations.run;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.operations.Context;
import dev.thaw.operations.init.TopicCreator;
import dev.thaw.operations.init.TopicPlan;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.kafka.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Finds the tables that {@code run} can serve. A wrong password fails at once, a service that does not answer is waited
 * for, and a table that is not set up is left out until it is.
 */
public final class Startup {
    private static final Duration RETRY = Duration.ofSeconds(2);
    private static final Duration SILENT = Duration.ofSeconds(20);

    private final Context context;
    private final List<TableConfig> wanted;
    private final BooleanSupplier stopped;
    private final Map<TableConfig, Table> found = new LinkedHashMap<>();
    private final Set<String> said = new HashSet<>();
    private final CompletableFuture<Void> refusal = new CompletableFuture<>();

    public Startup(Context context, List<TableConfig> wanted, BooleanSupplier stopped) {
        this.context = context;
        this.wanted = wanted;
        this.stopped = stopped;
    }

    /**
     * Waits until Kafka answers and each other service has been tried. Those need not be up, since a role that needs one
     * waits for it, and the other roles can work meanwhile.
     *
     * @return the tables that are set up; none if the process was stopped first
     * @throws ThawException if a service refuses the sign-in, or no table is set up
     */
    public List<Table> awaitTables(Set<RoleName> roles) {
        List<CompletableFuture<?>> checks = new ArrayList<>();
        if (!Collections.disjoint(roles, Set.of(RoleName.BRIDGE, RoleName.SINK_SNOWFLAKE, RoleName.PARITY_MONITOR))) {
            checks.add(tryOnce("Snowflake", () -> context.snowflake("run").close()));
        }
        if (!Collections.disjoint(roles, Set.of(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE, RoleName.PARITY_MONITOR))) {
            checks.add(tryOnce("ClickHouse", () -> context.clickhouse("run").close()));
        }
        checks.add(tryOnce("the schema registry", context.registry()::ping));
        CompletableFuture<Void> kafka = async(() -> {
            RetryPolicy<Boolean> untilUp = RetryPolicy.<Boolean>builder()
                    .handleResult(false)
                    .withDelay(RETRY)
                    .withMaxRetries(-1)
                    .build();
            Failsafe.with(untilUp).get(() -> isOver() || answers("Kafka", this::look));
        });
        checks.add(kafka);
        Waiting.until(() -> isOver() || checks.stream().allMatch(CompletableFuture::isDone));
        refusal.getNow(null);
        if (isOver()) {
            return List.of();
        }
        Waiting.result(kafka);
        createRulingsTopic();
        return List.copyOf(found.values());
    }

    /** Only a record in a producer's own schema needs it, so a failure here stops nothing yet. */
    private void createRulingsTopic() {
        String topic = Topics.rulings(context.name());
        try {
            if (!context.kafka().exists(topic)) {
                new TopicCreator(context.kafka(), this::say).create(TopicPlan.shared(context.config()));
            }
        } catch (RuntimeException e) {
            say("Cannot create the topic " + topic + ". " + Failures.explain(e).getMessage());
        }
    }

    /** Snowflake's driver waits for minutes on a server that takes the connection and then says nothing. */
    private CompletableFuture<Void> tryOnce(String service, Runnable call) {
        return async(() -> answers(service, call))
                .orTimeout(SILENT.toSeconds(), TimeUnit.SECONDS)
                .exceptionally(timeout -> {
                    say("Waiting for " + service + ". It has not answered for " + Formats.duration(SILENT)
                            + ". Check its address, and the network.");
                    return null;
                });
    }

    /** Waits a moment, and looks again for the tables that were left out. Returns all if there is a new one. */
    public Optional<List<Table>> awaitMoreTables() {
        int before = found.size();
        if (!Waiting.until(RETRY, stopped)) {
            try {
                look();
            } catch (RuntimeException e) {
                say(Failures.explain(e).getMessage());
            }
        }
        return found.size() > before ? Optional.of(List.copyOf(found.values())) : Optional.empty();
    }

    private void look() {
        // Trouble with Kafka shows here, and is not taken for trouble with each table.
        context.controlLog().tables(Duration.ZERO);
        Map<TableConfig, ThawException> leftOut = new LinkedHashMap<>();
        for (TableConfig table : wanted) {
            try {
                found.computeIfAbsent(table, context::table);
            } catch (ThawException e) {
                e.rethrowIfUnavailable();
                leftOut.put(table, e);
            }
        }
        if (found.isEmpty()) {
            throw leftOut.values().iterator().next();
        }
        leftOut.forEach((table, reason) -> say("Not serving " + table.source() + ": " + reason.getMessage()));
    }

    /** A failure that waiting would not mend ends the start. */
    private boolean answers(String service, Runnable call) {
        try {
            call.run();
            return true;
        } catch (RuntimeException e) {
            ThawException explained = Failures.explain(e);
            if (explained.kind() != ThawException.Kind.UNAVAILABLE) {
                refusal.completeExceptionally(explained);
            }
            say("Waiting for " + service + ". " + explained.getMessage());
            return false;
        }
    }

    private synchronized void say(String line) {
        if (!isOver() && said.add(line)) {
            context.say(line);
        }
    }

    private boolean isOver() {
        return stopped.getAsBoolean() || refusal.isDone();
    }

    private static CompletableFuture<Void> async(Runnable check) {
        return CompletableFuture.runAsync(check, Waiting.daemon("startup check"));
    }
}

package dev.thaw.core.role;

import dev.thaw.core.Failures;
import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.state.Health;
import dev.thaw.core.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that runs a role on a table, again and again with backoff, until it is stopped. */
final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration FIRST_BACKOFF = Duration.ofMillis(200);
    private static final Duration LAST_BACKOFF = Duration.ofSeconds(10);

    private final Migration migration;
    private final RoleName name;
    private final Role role;
    private final Table table;
    private final Thread thread;
    private volatile boolean stopping;
    private volatile Instant workedAt = Instant.now();
    private volatile @Nullable String problem;
    private volatile Duration backoff = FIRST_BACKOFF;

    Worker(Migration migration, RoleName name, Role role, Table table) {
        this.migration = migration;
        this.name = name;
        this.role = role;
        this.table = table;
        this.thread = new Thread(this::run, name + " " + table.target());
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        while (!stopping) {
            try {
                TableControl control = migration.control(table.target());
                if (name.serves(control)) {
                    migration.requireSameTopics(control);
                    role.run(new Assignment(migration, this, control));
                } else {
                    worked();
                    Waiting.until(LAST_BACKOFF, this::isStopping);
                }
            } catch (RuntimeException | OutOfMemoryError e) {
                failed(e);
            }
        }
    }

    private void failed(Throwable failure) {
        if (stopping) {
            return;
        }
        String message = Failures.explain(failure).getMessage();
        if (!message.equals(problem)) {
            LOG.warn("{} waits on {}: {}", name, table, message);
            LOG.debug("The failure in full", failure);
        }
        problem = message;
        Duration pause = backoff;
        backoff = Collections.min(List.of(pause.multipliedBy(2), LAST_BACKOFF));
        Waiting.until(pause, this::isStopping);
    }

    void worked() {
        if (problem != null) {
            LOG.info("{} works again on {}", name, table);
        }
        problem = null;
        backoff = FIRST_BACKOFF;
        workedAt = Instant.now();
    }

    RoleName role() {
        return name;
    }

    Table table() {
        return table;
    }

    Health health(String instance) {
        return new Health(instance, Instant.now(), workedAt, stopping, problem);
    }

    boolean isStopping() {
        return stopping;
    }

    void stop() {
        stopping = true;
    }

    /** Lets the current step finish if it can. One that cannot is safe to abandon, as after a crash. */
    void awaitEnd(Instant deadline) {
        Waiting.until(Duration.between(Instant.now(), deadline), () -> !thread.isAlive());
    }
}

package dev.thaw.core.role;

import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.state.Board;
import dev.thaw.core.table.Table;
import dev.thaw.core.wire.ChangeDecoder;
import dev.thaw.core.wire.ChangeEncoder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.BooleanSupplier;

/** One run of a role on one table, under one definition of that table. */
public final class Assignment {
    private static final Duration TOPIC_CHECK = Duration.ofSeconds(5);

    private final Migration migration;
    private final RoleName role;
    private final Supervisor supervisor;
    private final Liveness liveness;
    private final TableControl started;
    private long topicsCheckedAt = System.nanoTime();

    Assignment(Migration migration, RoleName role, Supervisor supervisor, TableControl started) {
        this.migration = migration;
        this.role = role;
        this.supervisor = supervisor;
        this.liveness = supervisor.liveness();
        this.started = started;
    }

    public Migration migration() {
        return migration;
    }

    public Table table() {
        return started.table();
    }

    /** The control log's word on the table when this run began. */
    public TableControl started() {
        return started;
    }

    public Topics topics() {
        return migration.topics(table());
    }

    public Board board() {
        return migration.board(table());
    }

    public ChangeDecoder decoder() {
        return migration.decoder(started);
    }

    public ChangeEncoder encoder() {
        return new ChangeEncoder(table(), started.defined().schemaId());
    }

    public TableControl control() {
        return migration.recentControl(table().target());
    }

    /** Fences any earlier instance of this role on this table. */
    public FencedWriter fence() {
        return new FencedWriter(migration.kafka(), topics().prefix() + "." + role);
    }

    /**
     * False once the process is stopping, another instance has the table, or its definition or phase says so. A call is
     * also a sign of life: see {@link Liveness}.
     */
    public synchronized boolean isActive() {
        liveness.sign();
        if (supervisor.isStopping()) {
            return false;
        }
        TableControl control = control();
        if (System.nanoTime() - topicsCheckedAt > TOPIC_CHECK.toNanos()) {
            migration.requireSameTopics(control);
            topicsCheckedAt = System.nanoTime();
        }
        return role.serves(control)
                && control.defined().equals(started.defined())
                && control.phase().isOver() == started.phase().isOver();
    }

    /** Waits for the condition, and returns false if the assignment ended first. */
    public boolean await(BooleanSupplier condition) {
        Waiting.until(ChronoUnit.CENTURIES.getDuration(), () -> !isActive() || condition.getAsBoolean());
        return isActive();
    }

    /** Says that a step has succeeded, which clears any problem shown in {@code status}. */
    public void worked() {
        liveness.sign();
        supervisor.worked();
    }
}

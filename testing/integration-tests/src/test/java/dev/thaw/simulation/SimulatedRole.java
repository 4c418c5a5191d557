package dev.thaw.simulation;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.liveness.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Runs a role's real loop, one step at a time. The loop has threads of its own, but only one thread of a schedule runs
 * at any time: each gives way whenever it asks its lease or the registry. A role that fails or is killed starts again
 * with nothing in memory.
 */
final class SimulatedRole implements Lease {
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "simulated role");
        thread.setDaemon(true);
        return thread;
    });
    private static final ThreadLocal<Strand> CURRENT = new ThreadLocal<>();

    private final RoleName name;
    private final Function<Runnable, Migration> connect;
    private final Body body;
    private final List<Strand> strands = new ArrayList<>();
    private Migration migration;
    private TableControl started;
    private boolean killed;

    interface Body {
        void run(SimulatedRole lease, Migration migration, TableControl control);
    }

    private static final class Killed extends Error {}

    /** One of the role's threads. */
    private static final class Strand {
        final Semaphore turn = new Semaphore(0);
        final Semaphore gaveWay = new Semaphore(0);
        boolean finished;
        Throwable failure;

        void step() {
            turn.release();
            gaveWay.acquireUninterruptibly();
        }
    }

    /** @param connect is given what to run when the registry is asked */
    SimulatedRole(RoleName name, Function<Runnable, Migration> connect, Body body) {
        this.name = name;
        this.connect = connect;
        this.body = body;
    }

    /** Lets each of the role's threads run until it gives way. */
    void step() {
        if (strands.isEmpty()) {
            migration = connect.apply(this::giveWay);
            started = migration.controlLog().current(Simulation.TABLE.target());
            if (!name.serves(started)) {
                return;
            }
            killed = false;
            spawn(() -> body.run(this, migration, started));
        }
        List.copyOf(strands).stream().filter(strand -> !strand.finished).forEach(Strand::step);
        if (strands.get(0).finished) {
            kill();
        }
    }

    void spawn(Runnable work) {
        Strand strand = new Strand();
        strands.add(strand);
        THREADS.execute(() -> {
            strand.turn.acquireUninterruptibly();
            CURRENT.set(strand);
            try {
                work.run();
            } catch (Throwable thrown) {
                strand.failure = thrown;
            }
            strand.finished = true;
            strand.gaveWay.release();
        });
    }

    /** A role may fail with a message for the user. Anything else is a fault in it. */
    void kill() {
        killed = true;
        List<Strand> ending = List.copyOf(strands);
        for (Strand strand : ending) {
            while (!strand.finished) {
                strand.step();
            }
        }
        strands.clear();
        for (Strand strand : ending) {
            if (strand.failure != null
                    && !(strand.failure instanceof ThawException || Failures.root(strand.failure) instanceof Killed)) {
                throw new AssertionError(name + " failed: " + strand.failure, strand.failure);
            }
        }
    }

    private void giveWay() {
        Strand strand = CURRENT.get();
        if (!killed) {
            strand.gaveWay.release();
            strand.turn.acquireUninterruptibly();
        }
        if (killed) {
            throw new Killed();
        }
    }

    @Override
    public boolean isActive() {
        giveWay();
        return name.goesOn(started, migration.controlLog().recent(Simulation.TABLE.target()));
    }

    @Override
    public boolean await(BooleanSupplier condition) {
        while (isActive()) {
            if (condition.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void worked() {}
}

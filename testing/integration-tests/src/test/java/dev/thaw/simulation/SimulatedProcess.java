package dev.thaw.simulation;

import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.Failures;
import dev.thaw.runtime.role.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * The threads of one process, from its start until it is killed. Only one thread of a schedule runs at any time, and each gives way
 * whenever it asks its lease or the registry.
 */
final class SimulatedProcess implements Executor {
    private static final Executor THREADS = Executors.newCachedThreadPool(Waiting.daemons("simulated process"));
    private static final ThreadLocal<Strand> CURRENT = new ThreadLocal<>();

    private final List<Strand> strands = new ArrayList<>();
    private boolean killed;
    private AssertionError fault;

    private static final class Killed extends Error {
        Killed() {
            super("killed", null, false, false);
        }
    }

    /** One of the threads. */
    private final class Strand {
        final Semaphore turn = new Semaphore(0);
        final Semaphore gaveWay = new Semaphore(0);
        boolean finished;

        void step() {
            turn.release();
            gaveWay.acquireUninterruptibly();
        }

        void giveWay() {
            if (!killed) {
                gaveWay.release();
                turn.acquireUninterruptibly();
            }
            if (killed) {
                throw new Killed();
            }
        }
    }

    /** Lets the others go on, unless the caller is the schedule itself. */
    static void giveWay() {
        Strand strand = CURRENT.get();
        if (strand != null) {
            strand.giveWay();
        }
    }

    @Override
    public void execute(Runnable work) {
        if (killed) {
            return;
        }
        Strand strand = new Strand();
        strands.add(strand);
        THREADS.execute(() -> {
            strand.turn.acquireUninterruptibly();
            CURRENT.set(strand);
            try {
                if (!killed) {
                    work.run();
                }
            } catch (RuntimeException | Error thrown) {
                note("A thread", thrown);
            }
            strand.finished = true;
            strand.gaveWay.release();
        });
    }

    /** The role with a lease that gives way. Its faults are noted here, since the scheduler swallows whatever a step throws. */
    Role playing(String name, Role role) {
        return (lease, control) -> {
            try {
                role.run(new GivingWay(lease), control);
            } catch (RuntimeException | Error thrown) {
                note(name + " on " + control.target(), thrown);
                throw thrown;
            }
        };
    }

    /** A role may fail with a message for the user. Anything else is a fault in it. */
    private void note(String who, Throwable thrown) {
        if (fault == null && !(thrown instanceof ThawException || Failures.root(thrown) instanceof Killed)) {
            fault = new AssertionError(who + " failed: " + thrown, thrown);
        }
    }

    /** Lets each thread run until it gives way. */
    void step() {
        List.copyOf(strands).forEach(Strand::step);
        strands.removeIf(strand -> strand.finished);
        if (fault != null) {
            throw fault;
        }
    }

    void kill() {
        killed = true;
        fault = null;
        step();
    }

    private record GivingWay(Lease lease) implements Lease {
        @Override
        public boolean isActive() {
            giveWay();
            return lease.isActive();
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
        public boolean isContended() {
            return lease.isContended();
        }

        @Override
        public void worked() {
            lease.worked();
        }
    }
}

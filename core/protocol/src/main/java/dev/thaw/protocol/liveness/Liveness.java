package dev.thaw.protocol.liveness;

import dev.thaw.model.Formats;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether one run of a role is stuck, from the signs of life that its threads give.
 *
 * <p>A thread joins the run with its first sign: a call of its {@link Lease}, or of a warehouse client that the run
 * opened. From then on it is watched by itself, so a busy thread hides no stuck one. Silence is excused only while a
 * thread is idle in a pool, is in a call that the server is working on, or waits for the result of a thread that joined
 * later and is not stuck.
 */
public final class Liveness {
    /** Longer than any wait for Kafka or the registry that ends by itself. */
    public static final Duration STUCK = Duration.ofSeconds(60);

    /** A library may open a client on a thread of its own, which then inherits the run. */
    private static final InheritableThreadLocal<@Nullable Liveness> CURRENT = new InheritableThreadLocal<>();

    private static final ThreadLocal<@Nullable Member> MEMBER = new ThreadLocal<>();

    private final LongSupplier nanoTime;
    private final List<Member> members = new CopyOnWriteArrayList<>();

    private static final class Member {
        final Thread thread = Thread.currentThread();
        final Liveness run;
        volatile long signedAt;
        volatile @Nullable ServerCall call;

        Member(Liveness run) {
            this.run = run;
            this.signedAt = run.nanoTime.getAsLong();
        }
    }

    /** A call that is under way. */
    public interface Watched extends AutoCloseable {
        @Override
        void close();
    }

    /** What a warehouse client reports its calls to. Outside a role it does nothing. */
    @FunctionalInterface
    public interface CallWatcher {
        /** @param probe asked on another thread, and only if the call takes long. If it throws, there was no answer */
        Watched begin(Supplier<Reply> probe);
    }

    /** What a server says when it is asked about a call. */
    public enum Reply {
        NONE,
        WORKING_ON_IT,
        NOT_WORKING_ON_IT
    }

    public Liveness(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /**
     * For a client that the calling thread opens. Its calls count for this thread's run, whichever thread makes them.
     *
     * @param advice what to do if the server does not answer
     */
    public static CallWatcher watcher(String server, String advice) {
        Liveness run = CURRENT.get();
        return run == null ? probe -> () -> {} : probe -> run.begin(server, advice, probe);
    }

    /** Says that the calling thread has made progress. It does nothing on a thread that is not watched. */
    public static void progressed() {
        Member member = MEMBER.get();
        if (member != null) {
            member.signedAt = member.run.nanoTime.getAsLong();
        }
    }

    /** Whether the run that started the calling thread has a {@link #problem}. */
    public static boolean isRunInTrouble() {
        Liveness run = CURRENT.get();
        return run != null && run.problem().isPresent();
    }

    /** Does the work on the calling thread, as the first of this run. */
    public void watch(Runnable work) {
        CURRENT.set(this);
        try {
            sign();
            work.run();
        } finally {
            CURRENT.remove();
            MEMBER.remove();
            members.clear();
        }
    }

    public void sign() {
        join().signedAt = nanoTime.getAsLong();
    }

    private Member join() {
        Member member = MEMBER.get();
        if (member == null || member.run != this) {
            // A thread of a shared pool belongs to the run that it last worked for.
            if (member != null) {
                member.run.members.remove(member);
            }
            member = new Member(this);
            MEMBER.set(member);
            members.removeIf(other -> !other.thread.isAlive());
            members.add(member);
        }
        return member;
    }

    private Watched begin(String server, String advice, Supplier<Reply> probe) {
        Member member = join();
        ServerCall outer = member.call;
        member.call = new ServerCall(server, advice, probe, nanoTime);
        return () -> {
            member.signedAt = nanoTime.getAsLong();
            member.call = outer;
        };
    }

    /** Never blocks. Call it every second or so, since it is also what probes the servers. */
    public Optional<String> problem() {
        List<Member> all = List.copyOf(members);
        String problem = null;
        boolean laterIsAtWork = false;
        for (int i = all.size() - 1; i >= 0; i--) {
            Member member = all.get(i);
            ServerCall call = member.call;
            if (call != null) {
                String found = call.problem();
                problem = problem == null ? found : problem;
                laterIsAtWork = true;
            } else if (nanoTime.getAsLong() - member.signedAt < STUCK.toNanos()) {
                laterIsAtWork |= member.thread.isAlive();
            } else if (problem == null) {
                StackTraceElement[] stack = member.thread.getStackTrace();
                if (stack.length > 0 && !isIdle(stack) && !(laterIsAtWork && awaitsResult(stack))) {
                    problem = stuck(stack);
                }
            }
        }
        return Optional.ofNullable(problem);
    }

    private static boolean isIdle(StackTraceElement[] stack) {
        return isIn(stack, "ThreadPoolExecutor\\.getTask|ForkJoinPool\\.awaitWork");
    }

    private static boolean awaitsResult(StackTraceElement[] stack) {
        return isIn(stack, "(FutureTask|CompletableFuture|ForkJoinTask)\\.(get|join)");
    }

    private static boolean isIn(StackTraceElement[] stack, String methods) {
        return Stream.of(stack)
                .map(frame -> frame.getClassName() + "." + frame.getMethodName())
                .anyMatch(method -> method.matches("java\\.util\\.concurrent\\.(" + methods + ")"));
    }

    private static String stuck(StackTraceElement[] stack) {
        StackTraceElement place = Stream.of(stack)
                .filter(frame -> frame.getClassName().startsWith("dev.thaw.")
                        && !frame.getClassName().endsWith(".Waiting"))
                .findFirst()
                .orElse(stack[0]);
        return "It has been stuck for " + Formats.duration(STUCK) + " or more, in "
                + place.getClassName().replaceFirst(".*\\.", "") + "." + place.getMethodName()
                + ". Check that Kafka is up. If it is, restart this `thaw run`, which loses nothing.";
    }
}

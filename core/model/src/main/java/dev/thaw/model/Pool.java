package dev.thaw.model;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Keeps connections between two uses. One whose use has failed is closed, since its state is not known. */
public final class Pool<T> implements AutoCloseable {
    private final Supplier<T> open;
    private final Consumer<T> close;
    private final Deque<T> idle = new ArrayDeque<>();
    private boolean closed;

    public Pool(Supplier<T> open, Consumer<T> close) {
        this.open = open;
        this.close = close;
    }

    public void use(Consumer<T> work) {
        apply(connection -> {
            work.accept(connection);
            return true;
        });
    }

    public <R> R apply(Function<T, R> work) {
        T connection = take().orElseGet(open);
        boolean kept = false;
        try {
            R result = work.apply(connection);
            kept = keep(connection);
            return result;
        } finally {
            if (!kept) {
                close.accept(connection);
            }
        }
    }

    private synchronized Optional<T> take() {
        return Optional.ofNullable(idle.pollFirst());
    }

    private synchronized boolean keep(T connection) {
        return !closed && idle.offerFirst(connection);
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        Stream.generate(this::take)
                .takeWhile(Optional::isPresent)
                .flatMap(Optional::stream)
                .forEach(close);
    }
}

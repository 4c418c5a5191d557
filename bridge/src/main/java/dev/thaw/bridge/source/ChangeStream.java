package dev.thaw.bridge.source;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Delivers a table's changes after its first checkpoint. */
@FunctionalInterface
public interface ChangeStream {
    /** Returns once {@code active} is false. It reads on only when the consumer returns, which so sets the pace. */
    void run(BooleanSupplier active, ReadPlan plan, Consumer<SourceEvent> consumer);
}

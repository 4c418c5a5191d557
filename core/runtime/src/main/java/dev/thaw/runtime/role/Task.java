package dev.thaw.runtime.role;

import dev.thaw.model.table.TargetName;

/**
 * What a {@link Scheduler} gives a lane to.
 *
 * @param part tells apart the tasks that work on one table at the same time, as those that load its splits do
 */
public record Task(TargetName target, int part) {
    /** The whole table. */
    public static Task of(TargetName target) {
        return new Task(target, 0);
    }
}

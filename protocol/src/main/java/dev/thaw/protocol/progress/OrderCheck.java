package dev.thaw.protocol.progress;

import dev.thaw.model.version.Positions;

/**
 * How far the forwarder has looked for writes in {@code main} that overtook those it forwarded.
 *
 * @param from what lies before this in the live log came before all that is still to be checked
 * @param nextFrom takes the place of {@code from} once {@code dualEnd} is forwarded. It was noted a check earlier than that, for
 *     records that were on their way to {@code dual}
 * @param checkedTo where the live log ended at the last check
 * @param forwardedTo the offsets in {@code dual} up to which all is in order
 */
public record OrderCheck(
        Positions from, Positions nextFrom, Positions checkedTo, Positions dualEnd, Positions forwardedTo) {
    public static final ProgressStore.Entry<OrderCheck> ENTRY =
            new ProgressStore.Entry<>("forwarder.order", OrderCheck.class);
}

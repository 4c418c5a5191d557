package dev.thaw.protocol.progress;

import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.TargetName;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What {@code rebuild} is doing to a table. {@code init} borrows its last stage to rename a column.
 *
 * @param at when it last gave a sign of life
 * @param exchange what it is putting in place, once that is proven
 */
public record RebuildProgress(
        Stage stage,
        long rows,
        long total,
        Instant at,
        @Nullable Exchange exchange) {
    /** How long the command's claim lasts. */
    public static final Duration SILENCE = Duration.ofSeconds(20);

    public enum Stage {
        COPYING,
        /** The bridge is paused, so that the sink can store all that it has shipped. */
        DRAINING,
        /** The sink is paused too. */
        SWITCHING,
        OVER
    }

    /** @param shadowId the new table's UUID, which tells afterwards whether the two were exchanged */
    public record Exchange(ControlRecord.Defined defined, TargetName shadow, String shadowId) {}

    public static RebuildProgress over(Instant at) {
        return new RebuildProgress(Stage.OVER, 0, 0, at, null);
    }

    public boolean pauses(RoleName role) {
        return stage == Stage.SWITCHING || (stage == Stage.DRAINING && role == RoleName.BRIDGE);
    }

    public boolean isAbandoned(Instant now) {
        return stage != Stage.OVER && now.isAfter(at.plus(SILENCE));
    }
}

package dev.thaw.model.version;

import dev.thaw.model.table.Identity;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * The rule that a key has one row. ClickHouse tells rows apart by their whole sorting key, so a write with other
 * sorting values leaves the old row behind. A producer's write therefore ends every older row of its key.
 *
 * <p>The bridge's writes end nothing. It ships a tombstone for each identity that Snowflake has lost, and where
 * Snowflake itself has a key twice, removing either row would be a guess.
 */
public final class StaleRows {

    private StaleRows() {}

    /** The latest version of an identity in ClickHouse. */
    public record Latest(Identity identity, Version version, boolean deleted) {}

    /**
     * The tombstones that a key needs. Each sorts just below the write that calls for it, so it is right whenever it
     * lands, and can never outrank a later write to its identity.
     *
     * @param ofKey every identity that the key has had
     */
    public static List<Write> tombstones(Collection<Latest> ofKey) {
        List<Version> live = ofKey.stream()
                .map(latest -> latest.version.original())
                .filter(Version::isLive)
                .toList();
        if (live.isEmpty()) {
            return List.of();
        }
        Version end = Collections.max(live).swept();
        return ofKey.stream()
                .filter(latest -> !latest.deleted && end.isAfter(latest.version))
                .map(latest -> new Write(latest.identity, null, end))
                .toList();
    }
}

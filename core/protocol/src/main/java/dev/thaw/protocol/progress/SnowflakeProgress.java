package dev.thaw.protocol.progress;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.version.Positions;
import org.jspecify.annotations.Nullable;

/**
 * A report from the Snowflake sink. The positions that it resumes from are in Snowflake, not here.
 *
 * @param stoppedAt the revision of the cutover at whose markers it stands
 * @param session its Snowflake session, so that a successor can end a transaction that it left open
 * @param constrained whether the table has constraints that can refuse a record
 * @param deadLetters the records that they have refused
 */
@VersionedJson.Format(2)
public record SnowflakeProgress(
        Positions applied, @Nullable Long stoppedAt, String session, boolean constrained, long deadLetters) {

    public SnowflakeProgress at(Positions place, @Nullable Long marker) {
        return new SnowflakeProgress(place, marker, session, constrained, deadLetters);
    }

    public SnowflakeProgress afterRefusing(long records) {
        return new SnowflakeProgress(applied, null, session, true, deadLetters + records);
    }
}

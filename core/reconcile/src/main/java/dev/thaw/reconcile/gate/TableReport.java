package dev.thaw.reconcile.gate;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.Survey;
import org.jspecify.annotations.Nullable;

/** What {@code status} and the page have to say about a table of the config. */
public sealed interface TableReport permits TableStatus, TableReport.Unreadable {
    String source();

    String target();

    /** Why the table's progress cannot be read, in which case its figures mean nothing. */
    @Nullable
    String error();

    Assessment assessment();

    /** @throws ThawException if the table is not set up as the config names it */
    static Evidence gather(Survey survey, SourceName source, TargetName target) {
        Evidence evidence = Evidence.gather(survey, target);
        evidence.control().requireSource(source);
        return evidence;
    }

    /** A table of which not even the phase is known. */
    record Unreadable(
            String source,
            String target,
            String error,
            @JsonUnwrapped Assessment assessment) implements TableReport {

        public static Unreadable of(SourceName source, TargetName target, ThawException cause) {
            String error = cause.getMessage();
            return new Unreadable(source.toString(), target.toString(), error, Assessment.unreadable(error));
        }
    }
}

package dev.thaw.sink.snowflake;

import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Write;
import java.util.Collection;
import java.util.List;

/** The last write to a key in a batch, and the record that it came from. */
record Pending(Write write, LiveRecord record) {

    static List<Write> writes(Collection<Pending> pending) {
        return pending.stream().map(Pending::write).toList();
    }
}

package dev.thaw.protocol.log;

import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.BinaryType;
import dev.thaw.model.type.BooleanType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.JsonType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.TimeType;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.VarcharType;
import dev.thaw.protocol.VersionedJson;
import java.math.BigDecimal;
import java.util.Set;

/**
 * The stored form of a control record. Producers read the control log, and stop at a major version that they do not know. So a
 * record is in format 2 only if it defines a table for which they could not write. A minor version adds what they can do without.
 */
public final class ControlFormat {
    private static final int LATEST = 2;
    private static final BigDecimal EXTENDED = new BigDecimal("1.1");
    private static final Set<Class<? extends ColumnType>> FIRST_TYPES = Set.of(
            NumberType.class,
            FloatType.class,
            VarcharType.class,
            BinaryType.class,
            BooleanType.class,
            DateType.class,
            TimeType.class,
            TimestampType.class,
            JsonType.class);

    private ControlFormat() {}

    public static byte[] write(ControlRecord entry) {
        Number format = VersionedJson.FORMAT;
        if (entry instanceof ControlRecord.Defined defined
                && defined.feed() != null
                && defined.feed().topic().saysHowToRead()) {
            format = new BigDecimal(fitsFirst(defined.table()) ? "1.2" : "2.1");
        } else if (entry instanceof ControlRecord.Defined defined && !fitsFirst(defined.table())) {
            format = LATEST;
        } else if (entry instanceof ControlRecord.Defined defined
                && (defined.revision() != null
                        || defined.feed() != null
                        || defined.table().sharding() != null)) {
            format = EXTENDED;
        }
        return VersionedJson.write(entry, format);
    }

    public static ControlRecord read(byte[] bytes) {
        return VersionedJson.read(bytes, ControlRecord.class, LATEST);
    }

    private static boolean fitsFirst(Table table) {
        return !table.appendOnly()
                && table.skipped().isEmpty()
                && table.columns().stream()
                        .allMatch(column ->
                                FIRST_TYPES.contains(column.sourceType().getClass()));
    }
}

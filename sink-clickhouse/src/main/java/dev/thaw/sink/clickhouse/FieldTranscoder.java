package dev.thaw.sink.clickhouse;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.UnitCopier;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.PlainJson;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.VarcharType;
import dev.thaw.protocol.wire.AvroInput;
import dev.thaw.protocol.wire.WireType;
import java.util.Optional;

/**
 * Copies one value from Avro to RowBinary without making an object of it. It never refuses a value: it returns false,
 * and the general path decides.
 */
@FunctionalInterface
interface FieldTranscoder {
    FieldTranscoder NONE = (in, out) -> false;

    boolean copy(AvroInput in, RowBinaryWriter out);

    /** @param writer where the value was written. Snowflake's own JSON text is stored as it is */
    static FieldTranscoder of(Column column, Writers writer) {
        ColumnType source = column.sourceType();
        TargetType target = column.targetType();
        return switch (WireType.of(column)) {
            case LONG -> integer(UnitCopier.ofNumber(column));
            case DATE -> integer(UnitCopier.ofDate(column));
            case TIMESTAMP_MICROS -> integer(UnitCopier.ofTimestamp(column, 6));
            case TIMESTAMP_NANOS -> integer(UnitCopier.ofTimestamp(column, 9));
            case DOUBLE -> target.bytes() == Double.BYTES ? FieldTranscoder::copyDouble : NONE;
            case STRING -> {
                if (source instanceof VarcharType) {
                    yield text((bytes, from, to) -> to - from <= source.size() && isAscii(bytes, from, to));
                }
                yield source.kind().equals("VARIANT")
                        ? text(writer == Writers.SNOWFLAKE ? FieldTranscoder::isAscii : PlainJson::matches)
                        : NONE;
            }
            default -> NONE;
        };
    }

    private static FieldTranscoder integer(Optional<UnitCopier> units) {
        return units.<FieldTranscoder>map(copier -> (in, out) -> copier.copy(in.readLong(), out))
                .orElse(NONE);
    }

    private static boolean copyDouble(AvroInput in, RowBinaryWriter out) {
        out.fixed(Double.doubleToRawLongBits(in.readDouble()), Double.BYTES);
        return true;
    }

    /** A test of some bytes. */
    interface Check {
        boolean passes(byte[] bytes, int from, int to);
    }

    private static FieldTranscoder text(Check check) {
        return (in, out) -> {
            int from = in.take(in.readLong());
            out.string(in.array(), from, in.position() - from);
            return check.passes(in.array(), from, in.position());
        };
    }

    private static boolean isAscii(byte[] bytes, int from, int to) {
        int all = 0;
        for (int at = from; at < to; at++) {
            all |= bytes[at];
        }
        return all >= 0;
    }
}

package dev.thaw.sink.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.core.config.Environment;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.Values;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.log.LiveRecord;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.protocol.wire.SchemaRegistry;
import dev.thaw.protocol.wire.WireType;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fast path against the general one, on good records and on spoilt ones. */
class TranscoderTest {
    private static final int SCHEMA = 1;
    private static final long[] EDGES = {
        0, 1, 127, 128, 255, 256, 1_000, 1_000_000, 999_999_999_999L, 1L << 31, 1L << 32, 1L << 53, Long.MAX_VALUE
    };
    private static final List<String> TEXTS =
            List.of("", "ab", "abcd", "é", "éééé", "[1]", "[1, 2]", "{\"b\":1,\"a\":2}", "1.50", "{");

    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NUMBER(38,0)     | Nullable(Int8)
            NUMBER(38,0)     | UInt32
            NUMBER(3,0)      | Int64
            NUMBER(18,0)     | Int128
            NUMBER(12,0)     | Decimal(9,0)
            FLOAT            | Nullable(Float64)
            FLOAT            | Float32
            DATE             | Date32
            DATE             | Date
            TIMESTAMP_NTZ(9) | Nullable(DateTime64(9))
            TIMESTAMP_NTZ(9) | DateTime64(3)
            TIMESTAMP_TZ(3)  | DateTime64(9)
            TIMESTAMP_LTZ(6) | DateTime
            TIMESTAMP_NTZ(6) | String
            VARCHAR(3)       | Nullable(String)
            VARIANT          | String
            """)
    void itTakesExactlyThePlainRowsThatFitAndGivesTheSameBytes(String source, String target) {
        assertSameBytes(table(column("ID", "NUMBER(9,0)", "Int64"), column("V", source, target)));
    }

    @Test
    void itGivesARowWithNoKeyTheSameId() {
        assertSameBytes(table(
                new Column("_row", new RowIdType(), false, "_row", TargetType.parse("Int64"), false),
                column("V", "NUMBER(38,0)", "Nullable(Int8)")));
    }

    private void assertSameBytes(Table table) {
        ChangeDecoder decoder = new ChangeDecoder(
                table,
                SCHEMA,
                new SchemaRegistry(new Environment(Map.of("SCHEMA_REGISTRY_URL", "http://127.0.0.1:1"))));
        Transcoder transcoder = new Transcoder(table, decoder);
        RowBinaryWriter fast = new RowBinaryWriter();
        RowBinaryWriter general = new RowBinaryWriter();

        for (int offset = 0; offset < 3_000; offset++) {
            LiveRecord record =
                    new LiveRecord(offset, new ConsumerRecord<>("dual", random.nextInt(2), offset, null, value(table)));
            transcoder.copyLive(record, fast);
            writesOrNone(decoder, record).stream()
                    .filter(write -> write.row() != null)
                    .forEach(write -> general.add(table, write));
        }

        assertThat(general.rows()).isBetween(50, 1_600);
        assertThat(fast.toHex()).isEqualTo(general.toHex());
    }

    private static List<Write> writesOrNone(ChangeDecoder decoder, LiveRecord record) {
        try {
            return decoder.writes(record);
        } catch (UnfitException e) {
            return List.of();
        }
    }

    private byte[] value(Table table) {
        Column column = table.columns().get(1);
        long number = (EDGES[random.nextInt(EDGES.length)] - random.nextInt(2)) * (random.nextBoolean() ? 1 : -1);
        Object value = switch (WireType.of(column)) {
            case LONG -> number;
            case DOUBLE -> number / 8.0;
            case DATE -> LocalDate.ofEpochDay(number % 200_000);
            case TIMESTAMP_MICROS -> Values.fromTicks(number, 6);
            case TIMESTAMP_NANOS -> Values.fromTicks(number, 9);
            default -> TEXTS.get(random.nextInt(TEXTS.size()));
        };
        Row row = Row.of(
                table.hasKey() ? Long.valueOf(random.nextInt(1_000)) : null,
                column.acceptsNull() && random.nextInt(9) == 0 ? null : value);
        byte[] bytes = new ChangeEncoder(table, SCHEMA).encode(new Change(null, row));
        if (random.nextInt(4) == 0) {
            // Past the header and the two branches, so that it stays a plain row or becomes no record at all.
            bytes[random.nextInt(7, bytes.length)] = (byte) random.nextInt();
        }
        return random.nextInt(9) == 0 ? Arrays.copyOf(bytes, bytes.length + random.nextInt(-1, 2)) : bytes;
    }

    private static Table table(Column first, Column second) {
        return new Table(
                SourceName.parse("D.S.T"),
                TargetName.parse("d.t"),
                null,
                Writers.KAFKA,
                List.of(first, second),
                List.of(0),
                List.of(0),
                null,
                null,
                2,
                2,
                List.of(),
                false,
                List.of(),
                null);
    }

    private static Column column(String name, String source, String target) {
        return new Column(name, ColumnType.parse(source).orElseThrow(), true, name, TargetType.parse(target), false);
    }
}

package dev.thaw.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.core.table.UnfitException;
import dev.thaw.json.Json;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Change;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.stream.LongStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class IgnoredFieldsTest {
    private static final String LIST = """
            {"type": "record", "name": "Link", "fields": [{"name": "next", "type": ["null", "Link"]}]}""";
    private static final String EVERYTHING = """
            {"type": "record", "name": "Trace", "fields": [
              {"name": "a", "type": {"type": "array", "items": {"type": "map", "values": ["null", "string", "long"]}}},
              {"name": "b", "type": {"type": "fixed", "name": "Id", "size": 3}},
              {"name": "c", "type": {"type": "enum", "name": "Level", "symbols": ["LOW", "HIGH"]}},
              {"name": "d", "type": ["boolean", "int", "float", "double", "bytes"]},
              {"name": "e", "type": {"type": "array", "items": "null"}},
              {"name": "f", "type": %s}]}""".formatted(LIST);

    @Test
    void whatAvrosOwnEncodersWriteIsSkipped() throws IOException {
        Schema schema = new Schema.Parser().parse(EVERYTHING);
        for (Object value : new RandomData(schema, 50, 1)) {
            ByteArrayOutputStream plain = new ByteArrayOutputStream();
            ByteArrayOutputStream blocks = new ByteArrayOutputStream();
            BinaryEncoder blocking = EncoderFactory.get().blockingBinaryEncoder(blocks, null);
            new GenericDatumWriter<>(schema).write(value, EncoderFactory.get().directBinaryEncoder(plain, null));
            new GenericDatumWriter<>(schema).write(value, blocking);
            blocking.flush();

            assertThat(read(EVERYTHING, plain.toByteArray()).after()).isEqualTo(Row.of(7L));
            assertThat(read(EVERYTHING, blocks.toByteArray()).after()).isEqualTo(Row.of(7L));
        }
    }

    @Test
    void aRecursiveValueIsSkippedUpToALimit() throws IOException {
        assertThat(read(LIST, links(100)).after()).isEqualTo(Row.of(7L));
        assertThatThrownBy(() -> read(LIST, links(100_000)))
                .isInstanceOf(UnfitException.class)
                .hasMessageContaining("more than 100 levels deep");
    }

    @Test
    void aFalseLengthCostsNeitherTimeNorMemory() throws IOException {
        String array = "{\"type\": \"array\", \"items\": \"%s\"}";

        assertThat(read(array.formatted("null"), longs(Long.MAX_VALUE, 0)).after())
                .isEqualTo(Row.of(7L));
        for (byte[] value : new byte[][] {
            longs(Long.MAX_VALUE, 0), longs(1, Integer.MAX_VALUE), longs(1, -2), longs(-1, -2), longs(-1, 1L << 40)
        }) {
            assertThatThrownBy(() -> read(array.formatted("string"), value))
                    .isInstanceOf(UnfitException.class)
                    .hasMessageContaining("not Avro of the schema");
        }
    }

    @Test
    void aSchemaOfCountlessEmptyRecordsIsRefused() {
        String type = "{\"type\": \"record\", \"name\": \"R0\", \"fields\": []}";
        for (int i = 1; i < 18; i++) {
            type = "{\"type\": \"record\", \"name\": \"R" + i + "\", \"fields\": [{\"name\": \"a\", \"type\": " + type
                    + "}, {\"name\": \"b\", \"type\": \"R" + (i - 1) + "\"}]}";
        }
        String doubling = type;

        assertThatThrownBy(() -> read(doubling, new byte[0])).hasMessageContaining("too many empty values");
    }

    private static byte[] links(int count) throws IOException {
        return longs(
                LongStream.rangeClosed(1, count).map(i -> i < count ? 1 : 0).toArray());
    }

    private static byte[] longs(long... values) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        BinaryEncoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
        for (long value : values) {
            out.writeLong(value);
        }
        return bytes.toByteArray();
    }

    /** Reads a row that has an ignored field of this type and value, and after it the id 7. */
    private static Change read(String type, byte[] value) throws IOException {
        ObjectNode definition = Json.MAPPER.valueToTree(Tables.of("ID", "ID NUMBER(18,0)"));
        definition.putArray("ignoreFields").add("extra");
        Schema schema = new Schema.Parser().parse("""
                {"type": "record", "name": "Change", "fields": [{"name": "after", "type": {"type": "record", "name": "Row",
                  "fields": [{"name": "extra", "type": %s}, {"name": "id", "type": "long"}]}}]}""".formatted(type));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(value);
        bytes.write(longs(7));
        AvroInput in = new AvroInput(bytes.toByteArray(), 0);
        Change change =
                new ChangeReader(Json.MAPPER.treeToValue(definition, Table.class), schema).read(in, Writers.KAFKA);
        assertThat(in.isAtEnd()).isTrue();
        return change;
    }
}

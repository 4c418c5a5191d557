import dev.thaw.core.config.Environment;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Change;
import dev.thaw.operations.Context;
import dev.thaw.protocol.wire.ChangeEncoder;
import java.nio.file.Path;
import java.time.Instant;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends a row to the wrong partition, so that the release makes a dead letter of it. It runs on this checkout's jars. */
public final class MisplacedRecord {
    public static void main(String[] arguments) throws Exception {
        try (Context context = Context.open(Path.of("thaw.yaml"), Environment.system(), line -> {})) {
            TableControl control = context.controlLog().current(TargetName.parse("default.dual"));
            Table table = control.table();
            Row row = Row.of(2L, 0L, Instant.parse("2024-01-01T00:00:02Z"), "misplaced");
            int partition = (table.partitionOf(table.identityOf(row)) + 1) % table.partitions();
            byte[] value = new ChangeEncoder(table, control.defined().schemaId()).encode(new Change(null, row));
            context.kafka().send(new ProducerRecord<>(context.topics(table).dual(), partition, null, value)).get();
        }
    }
}

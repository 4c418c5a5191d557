package dev.thaw.core.ruling;

import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Write;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.UnfitException;
import dev.thaw.core.wire.ChangeDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Says what a live record writes, with the same answer for every role at every time. Its bytes and the table's
 * definition decide most of that. For the rest it goes by the rulings, and never by what the registry says to this
 * process alone. Not safe for several threads.
 */
public final class RecordValidator {
    /** A registry node may not know a schema that another node has just taken. */
    private static final Duration REGISTRY_LAG = Duration.ofSeconds(15);

    private static final Duration BETWEEN_LOOKUPS = Duration.ofMillis(250);
    private static final int MIN_LOOKUPS = 4;

    private final Migration migration;
    private final Table table;
    private final ChangeDecoder decoder;
    private final Rulings rulings;

    public RecordValidator(Migration migration, TableControl control) {
        this.migration = migration;
        this.table = control.table();
        this.decoder = migration.decoder(control);
        this.rulings = migration.rulings().of(table.target());
    }

    public ChangeDecoder decoder() {
        return decoder;
    }

    /** The Snowflake sink rules on a record before it passes it, so call this after learning how far that sink is. */
    public void refresh() {
        migration.rulings().refresh();
    }

    /** Whether Snowflake's constraints refused the record, as of the last {@link #refresh}. It has its dead letter. */
    public boolean isRefused(LiveRecord record) {
        return rulings.isRefused(record.version());
    }

    /** The writes that both warehouses keep: none if the record is a dead letter. */
    public List<Write> keptWrites(LiveRecord record) {
        return isRefused(record) ? List.of() : writesOrNone(record);
    }

    /** The writes of a record that can be read, even if Snowflake refused it. */
    public List<Write> writesOrNone(LiveRecord record) {
        try {
            return writes(record);
        } catch (UnfitException e) {
            return List.of();
        }
    }

    /** @throws UnfitException if the record cannot be stored exactly. An outage throws something else. */
    public List<Write> writes(LiveRecord record) {
        Object id = decoder.otherSchemaOf(record);
        if (id != null) {
            if (!(answer(record, id) instanceof Rulings.Answer.Found found)) {
                throw ChangeDecoder.missingSchema(id);
            }
            decoder.learn(id, found.schema());
        }
        return decoder.writes(record);
    }

    private Rulings.Answer answer(LiveRecord record, Object id) {
        Supplier<Optional<Rulings.Answer>> ruled = () -> rulings.schemaOf(record.version(), id.toString());
        return ruled.get()
                .or(() -> {
                    refresh();
                    return ruled.get();
                })
                .orElseGet(() -> {
                    Waiting.result(migration.send(migration.rulings().record(propose(record, id))));
                    // Another role's ruling may have come first.
                    refresh();
                    return ruled.get().orElseThrow();
                });
    }

    private Ruling propose(LiveRecord record, Object id) {
        Instant now = Instant.now();
        Instant written = Instant.ofEpochMilli(Math.min(record.record().timestamp(), now.toEpochMilli()));
        Positions end = migration
                .logEnd(table)
                .max(Positions.start(table.partitions()).with(record.partition(), record.position() + 1));
        for (int lookups = 1; ; lookups++) {
            Optional<String> schema = decoder.lookUp(id);
            if (schema.isPresent()) {
                return new Ruling.SchemaFound(table.target(), id.toString(), schema.get());
            }
            if (lookups >= MIN_LOOKUPS && Instant.now().isAfter(written.plus(REGISTRY_LAG))) {
                return new Ruling.SchemaMissing(table.target(), id.toString(), end);
            }
            Waiting.sleep(BETWEEN_LOOKUPS);
        }
    }
}

package dev.thaw.protocol.ruling;

import dev.thaw.core.ThawException;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Sleeper;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.log.LiveLogEnd;
import dev.thaw.protocol.log.LiveRecord;
import dev.thaw.protocol.wire.ChangeDecoder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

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

    private final RulingLog log;
    private final LiveLogEnd logEnd;
    private final Clock clock;
    private final Sleeper sleeper;
    private final Table table;
    private final ChangeDecoder decoder;
    private final Rulings rulings;
    private final DefinitionRulings definitions;

    public RecordValidator(
            ChangeDecoder decoder,
            RulingLog log,
            LiveLogEnd logEnd,
            DefinitionRulings definitions,
            Clock clock,
            Sleeper sleeper) {
        this.definitions = definitions;
        this.table = decoder.table();
        this.decoder = decoder;
        this.log = log;
        this.rulings = log.of(table.target());
        this.logEnd = logEnd;
        this.clock = clock;
        this.sleeper = sleeper;
    }

    public ChangeDecoder decoder() {
        return decoder;
    }

    /** The Snowflake sink rules on a record before it passes it, so call this after learning how far that sink is. */
    public void refresh() {
        log.refresh();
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

    /** Whether the record's bytes and today's definition are all that decide it. */
    public boolean isUncontested(LiveRecord record) {
        return !isRefused(record) && definitions.earlierJudgeOf(record).isEmpty();
    }

    /** @throws UnfitException if the record cannot be stored exactly. An outage throws something else. */
    public List<Write> writes(LiveRecord record) {
        definitions.earlierJudgeOf(record).ifPresent(earlier -> requireFits(earlier, record));
        try {
            return writes(decoder, record);
        } catch (UnfitException.ForDefinition e) {
            definitions.setAside(record);
            throw e;
        }
    }

    private void requireFits(ChangeDecoder earlier, LiveRecord record) {
        try {
            writes(earlier, record);
        } catch (ThawException e) {
            // It has a field that was no column then, and so was waiting.
            e.rethrowUnless(ThawException.Kind.REFUSED);
        }
    }

    private List<Write> writes(ChangeDecoder by, LiveRecord record) {
        Object id = by.otherSchemaOf(record);
        if (id != null) {
            if (!(answer(record, id) instanceof Rulings.Answer.Found found)) {
                throw ChangeDecoder.missingSchema(id);
            }
            by.learn(id, found.schema());
        }
        return by.writes(record);
    }

    private Rulings.Answer answer(LiveRecord record, Object id) {
        if (rulings.schemaOf(record.version(), id.toString()).isEmpty()) {
            refresh();
            if (rulings.schemaOf(record.version(), id.toString()).isEmpty()) {
                log.append(propose(record, id));
            }
        }
        return rulings.schemaOf(record.version(), id.toString()).orElseThrow();
    }

    private Ruling propose(LiveRecord record, Object id) {
        Instant now = clock.instant();
        Instant written = Instant.ofEpochMilli(Math.min(record.record().timestamp(), now.toEpochMilli()));
        Positions end =
                logEnd.now().max(Positions.start(table.partitions()).with(record.partition(), record.position() + 1));
        for (int lookups = 1; ; lookups++) {
            Optional<String> schema = decoder.lookUp(id);
            if (schema.isPresent()) {
                return new Ruling.SchemaFound(table.target(), id.toString(), schema.get());
            }
            if (lookups >= MIN_LOOKUPS && clock.instant().isAfter(written.plus(REGISTRY_LAG))) {
                // It may be that of a later definition, which other roles know without asking.
                definitions.requireLatest();
                return new Ruling.SchemaMissing(table.target(), id.toString(), end);
            }
            sleeper.sleep(BETWEEN_LOOKUPS);
        }
    }
}

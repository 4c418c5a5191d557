package dev.thaw.protocol.ruling;

import dev.thaw.model.Stopwatch;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.log.LiveLogEnd;
import dev.thaw.protocol.log.LiveRecord;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.wire.ChangeDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Gives a record one verdict while its table's definition changes. A record that was dead-lettered must not be stored by a role
 * that reads it later, under a wider definition. So a role rules before it gives up on a record, and a role that starts under a new
 * definition first rules too, which makes any later ruling under the old one void.
 */
public final class DefinitionRulings {
    /** Bounds how fast a stream of bad records can make the rulings grow. */
    private static final Duration BETWEEN_RULINGS = Duration.ofMillis(500);

    private final RulingLog log;
    private final Rulings rulings;
    private final LiveLogEnd logEnd;
    private final SchemaGrace grace;
    private final TableControl control;
    private final IntFunction<ChangeDecoder> decoderOf;
    private final Map<Integer, ChangeDecoder> decoders = new HashMap<>();
    private final Stopwatch sinceRuling;

    /** @param decoderOf by the number of a definition */
    public DefinitionRulings(
            RulingLog log, LiveLogEnd logEnd, SchemaGrace grace, IntFunction<ChangeDecoder> decoderOf) {
        this.log = log;
        this.logEnd = logEnd;
        this.grace = grace;
        this.control = grace.started();
        this.rulings = log.of(control.target());
        this.decoderOf = decoderOf;
        this.sinceRuling = new Stopwatch(grace.clock());
        if (control.definitionNumber() > 0 && control.authority().hasProducers()) {
            announce();
        }
    }

    private void announce() {
        int number = control.definitionNumber();
        log.refresh();
        if (rulings.latestDefinition() < number) {
            // The first release wrote its dead letters without a ruling.
            grace.store()
                    .get(ProgressStore.CLICKHOUSE)
                    .filter(sink -> sink.deadLetters() > 0 && rulings.latestDefinition() < 0)
                    .ifPresent(sink -> log.append(new Ruling.Judged(
                            control.target(), number - 1, sink.applied().live())));
            log.append(new Ruling.Judged(
                    control.target(), number, Positions.start(control.table().partitions())));
        }
    }

    void requireLatest() {
        if (grace.isOutdated()) {
            throw grace.outdated();
        }
    }

    /** The decoder of the earlier definition that the record has to fit too, if there is one. */
    Optional<ChangeDecoder> earlierJudgeOf(LiveRecord record) {
        int judge = control.definitionNumber() == 0 ? -1 : rulings.judgeOf(record.version());
        return judge < 0 || judge >= control.definitionNumber()
                ? Optional.empty()
                : Optional.of(decoders.computeIfAbsent(judge, decoderOf::apply));
    }

    /**
     * Makes it final that the record does not fit.
     *
     * @throws ThawException if a later definition may take it
     */
    void setAside(LiveRecord record) {
        if (rulings.judgeOf(record.version()) < 0) {
            log.refresh();
        }
        if (rulings.judgeOf(record.version()) < 0) {
            if (!sinceRuling.hasRun(BETWEEN_RULINGS)) {
                grace.sleeper().sleep(BETWEEN_RULINGS);
            }
            Positions end = logEnd.now()
                    .max(Positions.start(control.table().partitions()).with(record.partition(), record.position() + 1));
            // The ruling covers later records too, so the bridge has to look after the last of them.
            grace.await(grace.clock().instant());
            log.append(new Ruling.Judged(control.target(), control.definitionNumber(), end));
            sinceRuling.restart();
        }
        int judge = rulings.judgeOf(record.version());
        if (judge < 0 || judge > control.definitionNumber()) {
            throw grace.outdated();
        }
    }
}

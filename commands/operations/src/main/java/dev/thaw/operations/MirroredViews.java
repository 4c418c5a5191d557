package dev.thaw.operations;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.Pool;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.SourceInputs;
import dev.thaw.reconcile.hazard.InputAuditor;
import dev.thaw.snowflake.Snowflake;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The views and dynamic tables that are being mirrored, and what each reads. */
public record MirroredViews(Map<SourceName, SourceInputs> inputs) {

    /** As the monitor last saw them, for a command that must work without Snowflake. */
    public static MirroredViews recorded(Context context) {
        return of(context, InputAuditor::recorded);
    }

    /** Signs in to Snowflake only if there is a view to ask about. */
    public static MirroredViews lookUp(Context context, String command) {
        try (Pool<Snowflake> sessions = Snowflake.pool(context.environment(), context.name() + ":" + command)) {
            return of(
                    context,
                    auditor -> auditor.recorded()
                            .filter(seen -> !seen.derived())
                            .or(() -> sessions.apply(auditor::renew)));
        }
    }

    private static MirroredViews of(Context context, Function<InputAuditor, Optional<SourceInputs>> question) {
        Map<SourceName, SourceInputs> inputs = new LinkedHashMap<>();
        for (TableControl control : context.controlLog().tables(Duration.ZERO).values()) {
            Table table = control.table();
            if (control.authority().underWay() && !control.authority().hasProducers()) {
                question.apply(new InputAuditor(context.migration().progress(table), table, context.clock()))
                        .filter(SourceInputs::derived)
                        .ifPresent(found -> inputs.put(table.source(), found));
            }
        }
        return new MirroredViews(inputs);
    }

    /** Names those whose copies stop changing once the table is written in ClickHouse. */
    public List<String> warningsFor(Table table) {
        if (inputs.containsKey(table.source())) {
            return List.of();
        }
        Predicate<SourceInputs> reads = view -> view.tables().contains(table.source());
        return Stream.concat(
                        sentence(
                                "Once " + table + " has left Snowflake, the copies of these views of it freeze", reads),
                        sentence(
                                "Thaw cannot see whether these views read " + table + ", so their copies may freeze",
                                reads.negate().and(view -> view.hidden() != null)))
                .toList();
    }

    private Stream<String> sentence(String start, Predicate<SourceInputs> chosen) {
        String names = inputs.entrySet().stream()
                .filter(view -> chosen.test(view.getValue()))
                .map(view -> view.getKey().toString())
                .collect(joining(", "));
        return names.isEmpty()
                ? Stream.empty()
                : Stream.of(start + ": " + names + ". Replace each with a view in ClickHouse.");
    }
}

package dev.thaw.bridge;

import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.RowChange;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.snowflake.SourceRows;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** For a table with a key: a change is an echo if the key's last live record says the same. */
final class KeyEchoFilter implements EchoFilter {
    private static final int LOOKUP_BATCH = 5_000;

    private final Table table;
    private final SourceRows source;
    private final SourceOffset end;
    private final Map<Identity, Live> lastLive = new HashMap<>();
    private final Set<Identity> seen = new HashSet<>();
    private final Map<String, Identity> lastOfKey = new HashMap<>();

    private record Live(Identity identity, Version version, boolean stores, Predicate<@Nullable Row> says) {}

    /** @param end the offset at which the window ends */
    KeyEchoFilter(Table table, SourceRows source, SourceOffset end) {
        this.table = table;
        this.source = source;
        this.end = end;
    }

    @Override
    public void live(Write write) {
        lastLive.put(
                write.identity(),
                new Live(
                        write.identity(),
                        write.version(),
                        write.row() != null,
                        RowDigest.of(table, write.row(), lastLive.size())));
        lastOfKey.put(table.keyOf(write.identity()), write.identity());
    }

    @Override
    public Cause explain(RowChange change) {
        Live live = lastLive.get(change.identity());
        Identity ofKey = lastOfKey.get(table.keyOf(change.identity()));
        if (ofKey == null) {
            return table.same(change.before(), change.after()) ? Cause.REWRITTEN : Cause.FOREIGN;
        }
        seen.add(change.identity());
        if (live != null
                && live.says.test(change.after())
                && (change.after() == null || ofKey.equals(change.identity()))) {
            return Cause.ECHO;
        }
        return change.after() == null && !ofKey.equals(change.identity()) ? Cause.STRAY : Cause.FOREIGN;
    }

    @Override
    public void hidden(Consumer<List<RowChange>> batches) {
        List<Identity> unseen = lastLive.values().stream()
                .filter(live -> !seen.contains(live.identity))
                .sorted(Comparator.comparing(Live::version).thenComparing(Live::stores))
                .map(Live::identity)
                .toList();
        for (int from = 0; from < unseen.size(); from += LOOKUP_BATCH) {
            batches.accept(hidden(unseen.subList(from, Math.min(unseen.size(), from + LOOKUP_BATCH))));
        }
    }

    /** A key that was moved back is where no change and no live write says, and the sweep has ended its row there. */
    private List<RowChange> hidden(List<Identity> unseen) {
        Map<Identity, Row> rows = source.identity().read(end, () -> rowsOfKeys(unseen));
        Stream<Identity> movedBack = rows.keySet().stream()
                .filter(identity -> !lastLive.containsKey(identity) && !seen.contains(identity))
                .sorted(Comparator.comparing(table::keyOf));
        return Stream.concat(unseen.stream(), movedBack)
                .map(identity -> new RowChange(identity, rows.get(identity), rows.get(identity)))
                .toList();
    }

    /** Also finds the row of a key that is under another identity. */
    private Map<Identity, Row> rowsOfKeys(List<Identity> identities) {
        Map<Identity, Row> rows = new HashMap<>(source.find(end.time(), identities));
        if (table.hasMovableRows()) {
            List<Identity> elsewhere = identities.stream()
                    .filter(identity -> !rows.containsKey(identity))
                    .toList();
            source.findKeysOf(end.time(), elsewhere).forEach(row -> rows.put(table.identityOf(row), row));
        }
        return rows;
    }
}

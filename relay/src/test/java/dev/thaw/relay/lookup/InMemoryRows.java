package dev.thaw.relay.lookup;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A warehouse and the end of a live log, which a test fills. */
public final class InMemoryRows implements CommittedRows {
    public final List<Row> warehouse = new ArrayList<>();
    final RecentWrites log = new RecentWrites(2, 10_000);
    final List<Integer> lookups = new ArrayList<>();
    private final Table table;

    public InMemoryRows(Table table) {
        this.table = table;
    }

    public LatestRows latest(Function<ConsumerRecord<byte[], byte[]>, Optional<Identity>> keyOf) {
        return new LatestRows(table, keyOf, () -> this);
    }

    @Override
    public RecentWrites recent() {
        return log;
    }

    @Override
    public Collection<Row> stored(List<Identity> keys) {
        lookups.add(keys.size());
        return warehouse.stream()
                .filter(row -> keys.contains(table.identityOf(row)))
                .toList();
    }

    @Override
    public void close() {}
}

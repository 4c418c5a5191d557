package dev.thaw.taxi;

import dev.thaw.core.config.Environment;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.Failures;
import dev.thaw.runtime.config.Config;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Where the trip producer writes: to Kafka, or straight to Snowflake as an application that has not moved would. */
public interface TripSink extends AutoCloseable {
    void write(Map<String, @Nullable Object> trip);

    /** Returns once all so far is safe, and throws if any write failed. */
    void flush();

    String destination();

    @Override
    void close();

    final class ToKafka implements TripSink {
        private final TableProducer producer;
        private final AtomicReference<Throwable> failure = new AtomicReference<>();

        public ToKafka(Config config, Environment environment, TableConfig table) {
            producer = TableProducer.open(config.name(), table.target().toString(), environment, config.kafka());
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The handler keeps the failure.
        public void write(Map<String, @Nullable Object> trip) {
            requireNoFailure();
            producer.upsert(trip).whenComplete((sent, thrown) -> failure.compareAndSet(null, thrown));
        }

        @Override
        public void flush() {
            producer.flush();
            requireNoFailure();
        }

        private void requireNoFailure() {
            Throwable thrown = failure.get();
            if (thrown != null) {
                throw Failures.explain(thrown);
            }
        }

        @Override
        public String destination() {
            return producer.topic();
        }

        @Override
        public void close() {
            producer.close();
        }
    }

    final class ToSnowflake implements TripSink {
        private static final int BATCH = 25_000;

        private final Snowflake session;
        private final Table table;
        private final SourceWriter writer;
        private final BiConsumer<SourceWriter, List<Row>> statement;
        private final List<Row> rows = new ArrayList<>();

        /** For new trips. It works before {@code init}, as a user's own writer would. */
        public static ToSnowflake inserting(Environment environment, TableConfig config) {
            return new ToSnowflake(environment, config, SourceWriter::insert);
        }

        /** For the trips of a file, which an earlier load may have stored. */
        public static ToSnowflake merging(Environment environment, TableConfig config) {
            return new ToSnowflake(environment, config, SourceWriter::upsert);
        }

        private ToSnowflake(
                Environment environment, TableConfig config, BiConsumer<SourceWriter, List<Row>> statement) {
            this.statement = statement;
            session = new Snowflake(environment, "produce");
            List<CatalogColumn> columns = new Catalog(session, config.source()).columns();
            table = new Definition(config, columns).table(0, null, true, Column::targetType);
            writer = new SourceWriter(session, table, null);
        }

        @Override
        public void write(Map<String, @Nullable Object> trip) {
            rows.add(Row.of(table.columns().stream()
                    .<@Nullable Object>map(
                            column -> column.isInSource() ? column.accept(trip.get(column.sourceName())) : null)
                    .toArray()));
            if (rows.size() == BATCH) {
                flush();
            }
        }

        @Override
        public void flush() {
            if (!rows.isEmpty()) {
                statement.accept(writer, rows);
                rows.clear();
            }
        }

        @Override
        public String destination() {
            return table + " in Snowflake";
        }

        @Override
        public void close() {
            session.close();
        }
    }
}

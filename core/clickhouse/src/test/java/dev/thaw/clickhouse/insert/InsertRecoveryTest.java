package dev.thaw.clickhouse.insert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.parts.Part;
import dev.thaw.clickhouse.parts.TargetParts;
import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.InsertAttempt.Outcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** An insert of ten rows into a table that feeds no view. */
class InsertRecoveryTest {
    private static final int ROWS = 10;
    private static final Table TABLE = new Definition(
                    TableConfig.of(
                            SourceName.parse("D.S.T"), TargetName.parse("d.t"), Writers.KAFKA, List.of("ID"), Map.of()),
                    List.of(CatalogColumn.of("ID", "NUMBER(18,0)", false)))
            .table(1, null, true, Column::targetType);

    private final Server server = new Server();
    private final List<InsertAttempt> stored = new ArrayList<>();
    private final InsertJournal journal = new InsertJournal(server, stored::add);
    private final InsertAttempt first = journal.begin(0);

    @Test
    void nothingIsSentIfItsAttemptCannotBeStored() {
        InsertJournal fenced = new InsertJournal(server, attempt -> {
            throw ThawException.unavailable("fenced");
        });

        assertThatThrownBy(() -> fenced.send(first, server.all())).hasMessage("fenced");
        assertThat(server.tokens).isEmpty();
    }

    @Test
    void aLostAnswerLeavesTheOutcomeUnknownAndARefusalDoesNot() {
        fail(ThawException.unavailable("The connection was lost."));
        assertThat(stored).extracting(InsertAttempt::outcome).containsExactly(Outcome.UNKNOWN);

        fail(new InsertRefusedException(ThawException.unavailable("Too many parts.")));
        assertThat(stored).extracting(InsertAttempt::outcome).endsWith(Outcome.UNKNOWN, Outcome.REFUSED);
    }

    @Test
    void nothingFollowsAnInsertThatMayStillLand() {
        server.running = true;

        assertThat(finish(first)).isEmpty();
        assertThat(server.tokens).isEmpty();
    }

    @Test
    void aRefusedInsertIsNotWaitedFor() {
        server.running = true;

        assertThat(finish(first.refused())).isPresent();
        assertThat(server.rows).isEqualTo(ROWS);
    }

    @Test
    void anInsertThatLandedIsNotRepeated() {
        server.rows = ROWS;

        assertThat(finish(first)).contains(new InsertRecovery.Recovered(ROWS, Optional.empty()));
        assertThat(server.tokens).isEmpty();
    }

    @Test
    void theRestGoesUnderANewTokenThatCannotStandForTheWhole() {
        server.rows = 4;

        finish(first);

        assertThat(server.rows).isEqualTo(ROWS);
        assertThat(server.tokens).containsExactly(stored.get(0).token()).doesNotContain(first.token());
        assertThat(stored.get(0).wholeSince()).isNull();
    }

    @Test
    void withReplicasTheOldTokenIsTriedFirstAndANewOneOnlyIfThatAddsNothing() {
        server.replicas = true;
        server.tokens.add(first.token());

        finish(first);

        assertThat(server.rows).isEqualTo(ROWS);
        assertThat(stored)
                .extracting(attempt -> attempt.token().equals(first.token()))
                .containsExactly(true, false);
    }

    private void fail(ThawException failure) {
        assertThatThrownBy(() -> journal.send(first, (token, deadline) -> {
                    throw failure;
                }))
                .isSameAs(failure);
    }

    /** Under a lease that ends rather than wait. */
    private Optional<InsertRecovery.Recovered> finish(InsertAttempt attempt) {
        Lease impatient = new Lease() {
            @Override
            public boolean isActive() {
                return true;
            }

            @Override
            public boolean await(BooleanSupplier condition) {
                return condition.getAsBoolean();
            }

            @Override
            public void worked() {}
        };
        return new InsertRecovery(TABLE, journal).finish(impatient, attempt, server);
    }

    /** Counts rows, and drops those of a token that it has seen. */
    private static final class Server implements TargetInserts, InsertRecovery.Rows {
        final List<String> tokens = new ArrayList<>();
        long rows;
        boolean running;
        boolean replicas;

        private InsertJournal.Insert insertOf(long count) {
            return (token, deadline) -> {
                rows += tokens.contains(token) ? 0 : count;
                tokens.add(token);
            };
        }

        @Override
        public InsertRecovery.Found find() {
            return new InsertRecovery.Found(ROWS, rows, ROWS - rows, insertOf(ROWS - rows));
        }

        @Override
        public InsertJournal.Insert all() {
            return insertOf(ROWS);
        }

        @Override
        public boolean isOver(InsertAttempt attempt) {
            return isOver(attempt.token(), attempt.deadline());
        }

        @Override
        public boolean isOver(String token, Instant deadline) {
            return !running;
        }

        @Override
        public Instant now() {
            return Instant.EPOCH;
        }

        @Override
        public void insert(RowBinaryWriter batch, String token, Instant deadline) {
            insertOf(batch.rows()).send(token, deadline);
        }

        @Override
        public Optional<WindowTable> createWindowTable() {
            return Optional.empty();
        }

        @Override
        public Optional<WindowTable> findWindowTable(String id) {
            return Optional.empty();
        }

        @Override
        public boolean hasReplicas() {
            return replicas;
        }

        @Override
        public Optional<DependentViews> views() {
            return Optional.empty();
        }

        @Override
        public TargetParts.Listing parts() {
            throw new AssertionError("Only the recovery of a view lists the parts.");
        }

        @Override
        public void dropRepeats(List<Part> repeats) {
            throw new AssertionError("Only the recovery of a view repeats an insert.");
        }
    }
}

package dev.thaw.snowflake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import java.time.Instant;
import java.util.AbstractList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DdlVerdictTest {
    private static final Instant CREATED = Instant.parse("2025-01-01T00:00:00Z");
    private static final Instant READ = CREATED.plusSeconds(60);
    private static final Instant ALTERED = READ.plusSeconds(60);
    private static final Table SKIPPING = new Definition(
                    TableConfig.of(
                            SourceName.parse("D.S.T"),
                            TargetName.parse("d.t"),
                            Writers.SNOWFLAKE,
                            List.of(),
                            Map.of("B", TableConfig.ColumnConfig.SKIPPED)),
                    columns("A B"))
            .table(0, null, true, Column::targetType);

    /**
     * @param query a view's, or for a table the parameters of its virtual columns
     * @param names one in lower case was added after the read
     */
    private record Source(SourceFacts.Kind kind, String query, String names, List<DdlTimes> ddlTimes)
            implements SourceSchema {
        @Override
        public SourceFacts facts() {
            return new SourceFacts(
                    kind,
                    ddlTimes.get(0).created().toString(),
                    0,
                    0,
                    1,
                    SourceFacts.Tracking.CHANGES,
                    "",
                    "",
                    kind == SourceFacts.Kind.VIEW ? query : "");
        }

        @Override
        public String virtualColumnParameters() {
            return kind == SourceFacts.Kind.VIEW ? "" : query;
        }

        @Override
        public List<CatalogColumn> columns() {
            return DdlVerdictTest.columns(names);
        }

        @Override
        public boolean existedAt(CatalogColumn column, Instant time) {
            return names.contains(column.name());
        }

        @Override
        public String ddlHint(List<String> skipped) {
            return names;
        }

        ColumnIdentity identity() {
            return new ColumnIdentity(this, SKIPPING);
        }

        SourceOffset read() {
            return unstamped().stamped(identity().look(null).stamp());
        }
    }

    private static List<CatalogColumn> columns(String names) {
        return Stream.of(names.toUpperCase(Locale.ROOT).split(" "))
                .map(name -> CatalogColumn.of(name, "VARCHAR(9)", true))
                .toList();
    }

    private static SourceOffset unstamped() {
        return new SourceOffset(READ, Positions.start(0), CREATED.toString());
    }

    private static Source table(String names, Instant created, Instant lastDdl) {
        return new Source(SourceFacts.Kind.TABLE, "", names, List.of(new SourceSchema.DdlTimes(created, lastDdl)));
    }

    private static Source view(String query, Instant created, Instant ddlUnderIt) {
        return new Source(
                SourceFacts.Kind.VIEW,
                query,
                "A B",
                List.of(new SourceSchema.DdlTimes(created, created), new SourceSchema.DdlTimes(CREATED, ddlUnderIt)));
    }

    @Test
    void aTableThatIsAlteredDuringEveryLookGetsNoVerdict() {
        AtomicLong seconds = new AtomicLong();
        List<SourceSchema.DdlTimes> alwaysLater = new AbstractList<>() {
            @Override
            public SourceSchema.DdlTimes get(int index) {
                assertThat(seconds).hasValueLessThan(1000);
                return new SourceSchema.DdlTimes(CREATED, ALTERED.plusSeconds(seconds.incrementAndGet()));
            }

            @Override
            public int size() {
                return 1;
            }
        };

        assertThatThrownBy(() -> new Source(SourceFacts.Kind.TABLE, "", "A B", alwaysLater).read())
                .hasMessageContaining("keeps being altered");
    }

    @ParameterizedTest
    @CsvSource({
        "A B, SAME",
        "A B c, SAME",
        "A b, UNKNOWN",
        "A b c, UNKNOWN",
        "B A, UNKNOWN",
        "A X, UNKNOWN",
        "A, UNKNOWN"
    })
    void ddlIsHarmlessOnlyIfEveryOldColumnHasItsPlaceAndItsName(String names, ColumnIdentity.Verdict verdict) {
        SourceOffset read = table("A B", CREATED, CREATED).read();

        assertThat(table(names, CREATED, ALTERED).identity().look(read).verdict())
                .isEqualTo(verdict);
    }

    @Test
    void aVirtualColumnIsAnotherOneUnderOtherParameters() {
        List<SourceSchema.DdlTimes> times = List.of(new SourceSchema.DdlTimes(CREATED, CREATED));
        Source inParis = new Source(SourceFacts.Kind.TABLE, "Paris", "A B", times);
        Source inTokyo = new Source(SourceFacts.Kind.TABLE, "Tokyo", "A B", times);

        assertThat(inParis.identity().look(inParis.read()).isSame()).isTrue();
        assertThat(inTokyo.identity().look(inParis.read()).isSame()).isFalse();
    }

    @Test
    void anIcebergTableMayHaveHadItsColumnsReordered() {
        Source altered = new Source(
                SourceFacts.Kind.ICEBERG_TABLE, "", "A B", List.of(new SourceSchema.DdlTimes(CREATED, ALTERED)));

        assertThat(altered.identity()
                        .look(table("A B", CREATED, CREATED).read())
                        .isSame())
                .isFalse();
    }

    @Test
    void aTableThatIsBuiltAnewIsReadOnlyWithTheSameNamesInTheSameOrder() {
        SourceOffset read = table("A B", CREATED, CREATED).read();

        assertThat(table("a b", ALTERED, ALTERED)
                        .identity()
                        .lookToRead(read, READ)
                        .verdict())
                .isEqualTo(ColumnIdentity.Verdict.REMADE);
        assertThatThrownBy(() -> table("b a", ALTERED, ALTERED).identity().lookToRead(read, READ))
                .hasMessageContaining("--confirm-skip " + ALTERED);
        assertThatThrownBy(() -> table("A", CREATED, ALTERED).identity().lookToRead(read, READ))
                .hasMessageContaining("It no longer has B.");
        assertThat(table("b a", ALTERED, ALTERED)
                        .identity()
                        .lookToRead(read, ALTERED)
                        .isSame())
                .isFalse();
    }

    @Test
    void aViewThatIsBuiltAnewMustHaveTheSameQueryOverTablesThatWereNotAltered() {
        SourceOffset read = view("one", CREATED, CREATED).read();

        assertThat(Stream.of(
                                view("one", ALTERED, CREATED),
                                view("other", ALTERED, CREATED),
                                view("one", ALTERED, ALTERED))
                        .map(view -> view.identity().look(read).verdict()))
                .containsExactly(
                        ColumnIdentity.Verdict.REMADE, ColumnIdentity.Verdict.UNKNOWN, ColumnIdentity.Verdict.UNKNOWN);
        assertThat(view("", ALTERED, CREATED)
                        .identity()
                        .look(view("", CREATED, CREATED).read())
                        .verdict())
                .as("one whose query is hidden")
                .isEqualTo(ColumnIdentity.Verdict.UNKNOWN);
    }

    @Test
    void anOffsetOfAnEarlierFormatKnowsTheDdlBeforeItsTime() {
        assertThat(table("A B", CREATED, READ)
                        .identity()
                        .lookToRead(unstamped(), CREATED)
                        .isSame())
                .isTrue();
        assertThatThrownBy(() -> table("A B", CREATED, ALTERED).identity().lookToRead(unstamped(), CREATED))
                .hasMessageContaining("--confirm-skip");
    }
}

package dev.thaw.queries.advise;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.TargetType;
import dev.thaw.queries.advise.ScratchTables.Range;
import dev.thaw.queries.advise.Usage.Query;
import dev.thaw.snowflake.SourceFacts;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvidenceTest {
    private static final QueryParser PARSER = new QueryParser(
            SourceName.parse("SHOP.PUBLIC.ORDERS"),
            List.of(column("ID", "NUMBER"), column("PLACED", "TIMESTAMP_NTZ"), column("note", "VARCHAR")));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            # query | filtered; joined; conditions
            SELECT * FROM orders WHERE 5 < id AND "note" LIKE 'a%' | ID note; ; ID VALUE GREATER [5], note VALUE LIKE ['a%']
            SELECT * FROM public.orders WHERE id IN (1, -2) AND "note" = 'it\\'s' | ID note; ; ID VALUE IN [1, -2], note VALUE IN ['it\\'s']
            SELECT * FROM orders WHERE (placed::DATE >= DATEADD(DAY, -7, CURRENT_DATE())) | PLACED; ; PLACED DAY AT_LEAST [DATEADD(DAY, -7, CURRENT_DATE())]
            SELECT * FROM orders WHERE DATE_TRUNC('month', placed) = DATE '2024-01-01' | PLACED; ; PLACED MONTH IN [DATE '2024-01-01']
            WITH a AS (SELECT * FROM orders WHERE YEAR(placed) BETWEEN 1 AND 2) SELECT * FROM a WHERE id = 1 | PLACED; ; PLACED YEAR_NUMBER BETWEEN [1, 2]
            SELECT * FROM lines l JOIN shop.public.orders o ON l.x = o.id WHERE l.placed > 1 | ; ID;
            SELECT v:a.b::INT FROM orders JOIN lines USING (id) QUALIFY ROW_NUMBER() OVER (ORDER BY id) = 1 | ; ID;
            SELECT * FROM orders, LATERAL FLATTEN(input => v) f WHERE id = 1 OR placed > ? | ID PLACED; ;
            SELECT * FROM orders WHERE id = SYSTEM$ABORT_SESSION(1) AND placed > (SELECT 1) | ID PLACED; ;
            SELECT 'id = 1' FROM orders WHERE id <> 2 AND "note" LIKE '%a' /* AND placed > 1 */ | ; ;
            """)
    void aQueryShowsWhatItAsksOfTheTable(String sql, String expected) {
        assertThat(PARSER.reads(sql).orElseThrow())
                .singleElement()
                .extracting(read -> (names(read.filtered()) + "; " + names(read.joined()) + "; "
                                + read.conditions().stream()
                                        .map(each -> each.column().sourceName() + " " + each.part() + " "
                                                + each.operator() + " " + each.constants())
                                        .collect(joining(", ")))
                        .strip())
                .isEqualTo(expected);
    }

    @Test
    void aTableOfTheSameNameInAnotherSchemaIsNotRead() {
        assertThat(PARSER.reads("SELECT * FROM staging.orders WHERE id = 1")).contains(List.of());
    }

    @Test
    void overlapsAndDepthAreMeansOverGranules() {
        assertThat(Overlap.of(List.of(new Range(1, 2), new Range(3, 4)))).isEqualTo(new Overlap(0, 1));
        assertThat(Overlap.of(List.of(new Range(1, 6), new Range(2, 3), new Range(4, 5), new Range(7, 7))))
                .isEqualTo(new Overlap(1, 1.75));
    }

    @Test
    void clusteringInformationIsExplainedWithOrWithoutItsHistogram() {
        String json = """
                {"cluster_by_keys": "LINEAR(PLACED)", "total_partition_count": 2400, "average_overlaps": 61.25, "average_depth": 30.5,
                 "partition_depth_histogram": {"00000": 0, "00002": 2000, "00128": 400, "00256": 0}}""";

        assertThat(String.join(" ", Clustering.parse(json).orElseThrow().explanation()))
                .contains(
                        "2,400 micro-partitions",
                        "overlaps 61.3 others",
                        "depth is 30.5",
                        "400 of them, at a depth of up to 128");
        assertThat(Clustering.parse("{\"total_partition_count\": 3}")
                        .orElseThrow()
                        .explanation())
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"1000000000, 720, 90, true", "5, 720, 90, true", "5, 719, 90, false", "5, 720, 91, false", "5, , 90, "})
    void aKeyIsWorthItWhenFourOfFiveTestsHold(long rows, Long reads, double changedHours, Boolean worthIt) {
        Worth worth = Worth.of(
                new SourceFacts(SourceFacts.Kind.TABLE, "", rows, 0, 1, SourceFacts.Tracking.CHANGES, "", "", ""),
                Optional.of(new Clustering("", 1_001, null, null, null)),
                Optional.ofNullable(reads),
                new Workload(PARSER, List.of(new Query("SELECT * FROM orders WHERE id = 1", 1, 1))),
                Optional.of(changedHours));

        assertThat(worth.worthIt()).isEqualTo(worthIt);
    }

    private static String names(Set<Column> columns) {
        return columns.stream().map(Column::sourceName).sorted().collect(joining(" "));
    }

    private static Column column(String name, String type) {
        ColumnType source = ColumnType.parse(type).orElseThrow();
        return new Column(name, source, false, name, TargetType.defaultFor(source), true);
    }
}

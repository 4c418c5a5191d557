package dev.thaw.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.SourceName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The bridge's probe calls a source unchanged while it has the same state, and has one without a state compared at each interval. */
class SourceStatesTest extends StandInTest {
    private static final String ICEBERG = "(ID INT) CATALOG = 'SNOWFLAKE' EXTERNAL_VOLUME = 'lake' BASE_LOCATION = 'x'";
    private static final SourceName PLAIN = SourceName.parse("D.S.PLAIN");
    private static final SourceName TRACKED = PLAIN.sibling("TRACKED");
    private static final List<SourceName> ALL = Stream.of("PLAIN", "TRACKED", "UNTRACKED", "LIVE", "GONE")
            .map(PLAIN::sibling)
            .toList();

    private Snowflake session;

    @BeforeEach
    void createTables() {
        session = new Snowflake(environment, "test");
        session.execute("CREATE DATABASE IF NOT EXISTS D");
        session.execute("CREATE OR REPLACE SCHEMA D.S");
        session.execute("CREATE TABLE D.S.PLAIN (ID INT)");
        session.execute("CREATE ICEBERG TABLE D.S.TRACKED " + ICEBERG + " CHANGE_TRACKING = TRUE");
        session.execute("CREATE ICEBERG TABLE D.S.UNTRACKED " + ICEBERG);
        session.execute("CREATE HYBRID TABLE D.S.LIVE (ID INT PRIMARY KEY)");
    }

    @AfterEach
    void closeSession() {
        session.close();
    }

    @Test
    void aHybridOrUntrackedIcebergTableHasNoStateAmongOthersOrByItself() {
        assertThat(new SourceStates(session).ofTables(ALL)).containsOnlyKeys(PLAIN, TRACKED);
        assertThat(ALL)
                .filteredOn(name -> SourceStates.of(new Catalog(session, name)).isPresent())
                .containsExactly(PLAIN, TRACKED);
    }

    @Test
    void aWriteChangesTheStateOfItsTableAlone() {
        Map<SourceName, SourceStates.State> before = new SourceStates(session).ofTables(ALL);

        session.execute("INSERT INTO D.S.PLAIN VALUES (1)");

        Map<SourceName, SourceStates.State> after = new SourceStates(session).ofTables(ALL);
        assertThat(after.get(PLAIN)).isNotNull().isNotEqualTo(before.get(PLAIN));
        assertThat(after.get(TRACKED)).isNotNull().isEqualTo(before.get(TRACKED));
    }
}

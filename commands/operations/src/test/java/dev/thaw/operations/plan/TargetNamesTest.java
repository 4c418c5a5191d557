package dev.thaw.operations.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.SourceName;
import dev.thaw.protocol.kafka.Topics;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TargetNamesTest {
    private static List<String> names(String... sources) {
        List<SourceName> tables = Stream.of(sources).map(SourceName::parse).toList();
        TargetNames names = new TargetNames(tables);
        return tables.stream()
                .map(table -> names.view(table) + " " + names.target(table).table())
                .toList();
    }

    @Test
    void eachSchemaGetsADatabaseOfItsOwn() {
        assertThat(names("RAW.SHOP.ORDERS", "RAW.CRM.ORDERS", "A_B.C.T", "A.B_C.T"))
                .containsExactly(
                        "raw_shop.orders orders_versions",
                        "raw_crm.orders orders_versions",
                        "a_b_c.t t_versions",
                        "a_b_c_2.t t_versions");
    }

    @Test
    void aPlainNameGoesToItsOwnTableAndNotToAnothersTarget() {
        assertThat(names("D.S.T", "D.S.T_VERSIONS", "D.S.\"t\""))
                .containsExactly("d_s.t t_versions_2", "d_s.t_versions t_versions_versions", "d_s.t_2 t_2_versions");
    }

    @Test
    void theLongestNamesStillFitATopic() {
        String name = '"' + "é".repeat(255) + '"';
        SourceName table = SourceName.parse(String.join(".", name, name, name));

        Topics topics = new Topics("n".repeat(50), new TargetNames(List.of(table)).target(table));

        assertThat(topics.deadLetter()).hasSizeLessThan(250);
    }
}

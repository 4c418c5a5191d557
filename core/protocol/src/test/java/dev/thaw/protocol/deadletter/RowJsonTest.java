package dev.thaw.protocol.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Lineage;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowJsonTest {
    @Test
    void aHeldRowGivesNoValueToANewColumnWithTheOldNameOfAnother() {
        Table first = Tables.of("ID", "ID NUMBER(9,0)", "A VARCHAR");
        Column old = first.columns().get(1);
        Column renamed = new Column(
                "X",
                old.sourceType(),
                true,
                "x",
                old.targetType(),
                true,
                new Lineage(List.of("A"), List.of("a"), null, false, false));
        Table later = new Table(
                first.source(),
                first.target(),
                null,
                first.writers(),
                List.of(first.columns().get(0), renamed, old),
                first.key(),
                first.identity(),
                null,
                null,
                2,
                2,
                List.of(),
                false,
                List.of(),
                null);

        assertThat(RowJson.read(later, RowJson.write(first, Row.of(1L, "was A"))))
                .isEqualTo(Row.of(1L, "was A", null));
        assertThat(RowJson.read(later, RowJson.write(later, Row.of(1L, "x", "a"))))
                .isEqualTo(Row.of(1L, "x", "a"));
    }
}

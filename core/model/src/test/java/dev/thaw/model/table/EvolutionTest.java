package dev.thaw.model.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EvolutionTest {
    private static final Table FIRST =
            new Definition(config(Map.of()), columns("ID A B")).table(2, null, true, Column::targetType);

    private static TableConfig config(Map<String, TableConfig.ColumnConfig> columns) {
        return TableConfig.of(
                SourceName.parse("D.S.T"), TargetName.parse("d.t"), Writers.KAFKA, List.of("ID"), columns);
    }

    private static List<CatalogColumn> columns(String names) {
        return Stream.of(names.split(" "))
                .map(name -> CatalogColumn.of(name, "VARCHAR(9)", !name.equals("ID")))
                .toList();
    }

    private static TableConfig.ColumnConfig was(String name) {
        return new TableConfig.ColumnConfig(null, null, null, false, name);
    }

    private static Table next(Table earlier, Evolution evolution) {
        Table next = evolution.table(2, Column::targetType);
        new Redefinition(earlier, next, evolution).requireAlterable();
        return next;
    }

    private static Table follow(Table earlier, String names) {
        return next(earlier, Evolution.unattended(earlier, columns(names), config(Map.of())));
    }

    private static Table init(Table earlier, String names, Map<String, TableConfig.ColumnConfig> settings) {
        return next(earlier, new Evolution(earlier, columns(names), config(settings)));
    }

    @Test
    void severalRenamesAreOneQuestion() {
        assertThatThrownBy(() -> follow(FIRST, "ID X Y")).hasMessageContaining("`X: {was: A}, Y: {was: B}`");
    }

    @Test
    void aNewNameIsNotPairedWithALostOneInAnotherPlace() {
        assertThatThrownBy(() -> follow(FIRST, "ID X A")).hasMessageContaining("`X: {was: OLD_NAME}`");
    }

    @Test
    void aRenameToTheNameOfADroppedColumnIsAskedAboutAndCannotTakeItsPlaceUnseen() {
        Table dropped = follow(FIRST, "ID A");

        assertThatThrownBy(() -> follow(dropped, "ID B")).hasMessageContaining("has lost the column A");
        assertThatThrownBy(() -> init(dropped, "ID B", Map.of("B", was("A"))))
                .hasMessageContaining("also the name of a dropped column");
    }

    @Test
    void aRenamedColumnCannotTakeTheFieldThatOlderRecordsHaveForAnother() {
        Table renamed = init(FIRST, "ID X B", Map.of("X", was("A")));

        assertThatThrownBy(() -> init(renamed, "ID X A", Map.of("A", was("B"))))
                .hasMessageContaining("older records call another column a");
    }

    @Test
    void aSkippedColumnThatIsDroppedMayLeaveTheConfig() {
        Table skipping = init(FIRST, "ID A B S", Map.of("S", TableConfig.ColumnConfig.SKIPPED));

        assertThat(init(skipping, "ID A B", Map.of()).columns()).isEqualTo(FIRST.columns());
    }
}

package dev.thaw.clickhouse.parts;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Listings that a single server gives only by chance, or that only replicas give. */
class PartInventoryTest {
    private static final PartInventory BEFORE = PartInventory.of(listing(active(1, 1), active(2, 2), active(3, 3)), 30);

    private static Part active(long first, long last) {
        return new Part(first + "_" + last, "all", first, last, first, 10, true, false);
    }

    private static Part merged(long first, long last) {
        return new Part(first + "_" + last, "all", first, last, first, 10, false, false);
    }

    private static TargetParts.Listing listing(Part... parts) {
        return new TargetParts.Listing("table", List.of(parts), 0, TargetParts.Numbering.CONSECUTIVE);
    }

    @Test
    void anInsertThatIsMergedBeforeTheLookIsStillCounted() {
        TargetParts.Listing after = listing(merged(1, 1), merged(2, 2), merged(3, 3), merged(4, 4), active(1, 4));

        assertThat(BEFORE.changeIn(after, 40)).isEmpty();
        assertThat(BEFORE.changeIn(after, 30)).hasValue("The target's new parts are not those that Thaw inserted.");
    }

    @Test
    void aDroppedPartIsMissedEvenIfAMergeHasSpannedItsPlace() {
        assertThat(BEFORE.changeIn(listing(merged(1, 1), merged(3, 3), active(1, 3)), 30))
                .hasValue("Parts of the target are gone.");
    }

    @Test
    void aMergeOfExpiredRowsIsAChange() {
        Part expired = new Part("1_1", "all", 1, 1, 1, 10, false, true);

        assertThat(BEFORE.changeIn(listing(expired, merged(2, 2), active(3, 3), active(1, 2)), 30))
                .hasValue("A TTL may have removed data from the target.");
    }

    @Test
    void aMutatedPartIsNotTakenForTheInsertThatItHasReplaced() {
        Part mutated = new Part("1_1_2", "all", 1, 1, 2, 10, true, false);

        assertThat(PartInventory.of(listing(), 0).changeIn(listing(mutated), 10))
                .hasValue("A mutation has changed the target.");
    }

    @Test
    void aPartThatWasRewrittenUnseenIsAChange() {
        Part rewritten = new Part("1_1_again", "all", 1, 1, 1, 4, true, false);

        assertThat(BEFORE.changeIn(listing(merged(1, 1), rewritten, active(2, 2), active(3, 3)), 30))
                .isEmpty();
        assertThat(BEFORE.changeIn(listing(rewritten, active(2, 2), active(3, 3)), 30))
                .hasValue("Parts of the target are gone.");
    }

    @Test
    void asManyForeignRowsDoNotPassForAnInsertThatWasDropped() {
        assertThat(BEFORE.changeIn(listing(active(1, 1), active(2, 2), active(3, 3), active(5, 5)), 40))
                .hasValue("The target's new parts are not those that Thaw inserted.");
    }

    @Test
    void aReplicaThatIsBehindWithItsMergesShowsNoChange() {
        PartInventory ahead = PartInventory.of(listing(merged(1, 1), merged(2, 2), active(1, 2)), 20);

        assertThat(ahead.changeIn(listing(active(1, 1), active(2, 2)), 20)).isEmpty();
    }
}

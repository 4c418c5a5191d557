package dev.thaw.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something in the set-up that could lose or double data at the next failure, or that Thaw cannot rule out.
 *
 * @param fix a statement or command that removes it
 */
public record Hazard(String problem, @Nullable String fix) {
    public Hazard(String problem) {
        this(problem, null);
    }

    public String withNextStep() {
        return fix == null ? problem : problem + " Run: " + fix;
    }

    public static List<Hazard> unless(boolean well, String problem) {
        return unless(well, problem, null);
    }

    public static List<Hazard> unless(boolean well, String problem, @Nullable String fix) {
        return well ? List.of() : List.of(new Hazard(problem, fix));
    }
}

package dev.thaw.sandbox.snowflake.wire;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.execute.Binding;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a large array bind. With Snowflake, the driver uploads it as CSV to a stage whose file format has
 * the default options. The stand-in has no stages, so it takes the values directly and changes them as that trip would.
 */
final class BindStage {
    /** The default of {@code CLIENT_STAGE_ARRAY_BINDING_THRESHOLD}. */
    private static final int THRESHOLD = 65_280;

    private static final String NULL_IF = "\\N";

    /** The driver encloses a field only if it has one of these. */
    private static final String ENCLOSED_FOR = "\"\n,\\";

    private BindStage() {}

    static List<Binding> roundTrip(List<Binding> bindings) {
        if (bindings.stream().mapToInt(binding -> binding.values().size()).sum() < THRESHOLD
                || bindings.get(0).values().size() == 1) {
            return bindings;
        }
        return bindings.stream().map(BindStage::roundTrip).toList();
    }

    private static Binding roundTrip(Binding binding) {
        List<@Nullable String> loaded = new ArrayList<>(binding.values().size());
        for (String value : binding.values()) {
            if (value != null && value.indexOf('\r') >= 0 && value.chars().allMatch(c -> ENCLOSED_FOR.indexOf(c) < 0)) {
                // The manual does not say whether it would end the record.
                throw SnowflakeException.unsupported("a carriage return that the driver would stage without quotes");
            }
            loaded.add(NULL_IF.equals(value) ? null : value);
        }
        return new Binding(binding.type(), loaded);
    }
}

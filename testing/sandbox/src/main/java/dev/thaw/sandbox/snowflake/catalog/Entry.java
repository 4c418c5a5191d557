package dev.thaw.sandbox.snowflake.catalog;

import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Anything but a table. Streams, tasks, pipes and procedures are only listed, and never run.
 *
 * @param body the query of a view, the masking policy of a tag, the source of a stream, or what the other three would run
 * @param options as they were written, with {@code SECURE} and {@code MATERIALIZED} as if they were some
 */
public record Entry(
        ObjectKind kind, Name name, String owner, long createdAt, String body, Map<String, String> options) {
    /** In epoch milliseconds. */
    public static final String TRACKED_SINCE = "tracked since";

    private static final String ALTERED_AT = "altered at";

    @SuppressWarnings("ConstantValue") // An older sandbox's catalogue has no options.
    public Entry {
        options = Objects.requireNonNullElse(options, Map.of());
    }

    public Entry(ObjectKind kind, Name name, String owner, long createdAt, String body) {
        this(kind, name, owner, createdAt, body, Map.of());
    }

    public boolean has(String option) {
        return options.containsKey(option);
    }

    public Entry with(String option, String value) {
        Map<String, String> more = new HashMap<>(options);
        more.put(option, value);
        return new Entry(kind, name, owner, createdAt, body, more);
    }

    public Entry withAlterationTime(long time) {
        return with(ALTERED_AT, Long.toString(time));
    }

    /** The time of the last DDL statement on it. */
    public long alteredAt() {
        return has(ALTERED_AT) ? Long.parseLong(options.get(ALTERED_AT)) : createdAt;
    }

    /** Whether the role may not see what it is made of. */
    public boolean isHiddenFrom(String role) {
        return has("SECURE") && !owner.equals(role);
    }
}

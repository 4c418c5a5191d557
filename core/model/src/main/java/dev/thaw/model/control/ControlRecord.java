package dev.thaw.model.control;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An entry of the control log. Producers read only the table, the schema and the revision of their own definitions. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = ControlRecord.Defined.class, name = "defined"),
    @JsonSubTypes.Type(value = ControlRecord.Transition.class, name = "transition"),
    @JsonSubTypes.Type(value = ControlRecord.RepairRequested.class, name = "repair"),
    @JsonSubTypes.Type(value = ControlRecord.Resolved.class, name = "resolved")
})
public sealed interface ControlRecord {
    TargetName target();

    /** Who wrote an entry, and when. */
    record Signature(String by, Instant at) {
        private static final String BRIDGE = "the bridge";

        /** For what no operator has asked for. */
        public static Signature ofBridge(Clock clock) {
            return new Signature(BRIDGE, now(clock).at);
        }

        boolean isBridge() {
            return by.equals(BRIDGE);
        }

        public static Signature now(Clock clock) {
            return new Signature(
                    System.getProperty("user.name"), clock.instant().truncatedTo(ChronoUnit.MILLIS));
        }
    }

    /**
     * @param topicIds by topic, to notice one that was deleted and created again
     * @param revision null in a table's first definition
     * @param cleaned whether the table no longer has topics
     */
    record Defined(
            Table table,
            int schemaId,
            Map<String, String> topicIds,
            Signature signature,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Revision revision,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            TopicFeed feed,

            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean cleaned)
            implements ControlRecord {
        public Defined(
                Table table,
                int schemaId,
                Map<String, String> topicIds,
                Signature signature,
                @Nullable Revision revision,
                @Nullable TopicFeed feed) {
            this(table, schemaId, topicIds, signature, revision, feed, false);
        }

        public Defined withoutTopics() {
            return new Defined(table, schemaId, Map.of(), signature, revision, feed, true);
        }

        public Defined(Table table, int schemaId, Map<String, String> topicIds, Signature signature) {
            this(table, schemaId, topicIds, signature, null, null);
        }

        @Override
        public TargetName target() {
            return table.target();
        }

        public boolean is(Cause cause) {
            return revision != null && revision.cause == cause;
        }
    }

    /**
     * @param basedOn the number of the definition that it replaces. It takes effect only if that is still the latest, or if a rebuild
     *     has put its table in place
     */
    record Revision(int basedOn, Cause cause) {
        public boolean replaces(int latestDefinition) {
            return basedOn == latestDefinition || cause == Cause.REBUILT;
        }
    }

    enum Cause {
        ALTERED,
        REBUILT,
        RELEASED
    }

    /**
     * Takes effect only if the table is still at the revision that its writer checked.
     *
     * @param evidence what the writer saw, for the record of the migration
     * @param forced the reason for overriding a closed gate
     */
    record Transition(
            TargetName target,
            long basedOn,
            Phase to,
            List<String> evidence,
            @Nullable String forced,
            Signature signature)
            implements ControlRecord {}

    record RepairRequested(TargetName target, Signature signature) implements ControlRecord {}

    /**
     * @param offsets in the dead-letter topic
     * @param how one of the constants here
     */
    record Resolved(TargetName target, List<Long> offsets, String how, Signature signature) implements ControlRecord {
        public static final String DISMISSED = "dismissed";
        public static final String RETRIED = "retried";

        /** Held changes that ClickHouse is to get. The record is also the request for the repair that ships them. */
        public static final String APPLIED = "applied";

        /** Held changes that were undone in Snowflake. */
        public static final String RESTORED = "restored";
    }
}

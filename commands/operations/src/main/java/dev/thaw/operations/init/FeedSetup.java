package dev.thaw.operations.init;

import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.operations.Context;
import dev.thaw.operations.init.Definitions.Draft;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.SourceTopic;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.relay.format.ConnectorShape;
import dev.thaw.relay.format.FieldNames;
import dev.thaw.snowflake.KafkaConnectorTable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@code init} checks and prepares for a table whose writes come from a topic of the user's. */
public record FeedSetup(
        Context context, Draft draft, @Nullable TableControl earlier) {
    private @Nullable TopicConfig before() {
        TopicFeed feed = earlier == null ? null : earlier.defined().feed();
        return feed == null ? null : feed.topic();
    }

    /** Changes nothing. */
    public void requireUsable() {
        TopicFeed feed = draft.feed();
        if (feed == null) {
            return;
        }
        Table table = draft.table();
        TopicConfig topic = feed.topic();
        new SourceTopic(context.kafka(), topic.name()).describe();
        if (topic.start().from() == TopicConfig.From.CONNECTOR
                && table.sourceColumns().stream()
                        .noneMatch(column -> column.sourceName().equals(KafkaConnectorTable.METADATA))) {
            throw error("`start: connector` reads the column " + KafkaConnectorTable.METADATA
                    + ", which the table lacks or skips. Name the connector's consumer group instead.");
        }
        requireReadable(table, feed);
        table.skipped().stream()
                .filter(name -> table.ignoreFields().stream().noneMatch(name::equalsIgnoreCase))
                .findFirst()
                .ifPresent(name -> {
                    throw error(
                            "column " + name
                                    + " is skipped, so Snowflake would no longer get its values from the topic. List it under `ignoreFields` to accept that.");
                });
        if (earlier == null || !startsAnew(topic)) {
            return;
        }
        if (before() != null && stored().filter(RelayProgress::hasStarted).isPresent()) {
            throw error(
                    "the relay has taken over its topic, so `topic.name` and `topic.start` are fixed. Put them back.");
        } else if (earlier.authority().holdsSnowflakeChanges()
                && topic.start().from().followsAnotherReader()) {
            throw error(
                    "it is cut over, so what the earlier reader wrote to Snowflake is not in ClickHouse. Run `thaw rollback` first.");
        }
    }

    private void requireReadable(Table table, TopicFeed feed) {
        TopicConfig before = before();
        TopicConfig.Format format = feed.topic().format();
        if (format == TopicConfig.Format.DEBEZIUM
                && (before == null || before.format() != format)
                && !table.hasKey()
                && !context.config().table(table).appendOnly()
                && !new ConnectorShape(table).hasContent()) {
            throw error(
                    "`format: debezium` needs a `key`, by which to apply updates and deletes. Set the source's primary key, or `appendOnly: true` if its rows never change.");
        }
        FieldNames names = new FieldNames(table, feed.topic());
        for (String name : feed.topic().encodings().keySet()) {
            if (!names.isColumn(name)) {
                throw error("`topic.encodings` names " + name + ", which is no column. Correct or remove it.");
            }
        }
    }

    private boolean startsAnew(TopicConfig topic) {
        TopicConfig before = before();
        return before == null
                || !before.name().equals(topic.name())
                || !before.start().equals(topic.start());
    }

    private Optional<RelayProgress> stored() {
        return context.migration().progress(draft.table()).getSettled(ProgressStore.RELAY);
    }

    /** Returns what the user should know, each sentence after a space. */
    String apply() {
        TopicFeed feed = draft.feed();
        if (feed == null) {
            return before() == null
                    ? ""
                    : stored().map(relay -> " Thaw no longer reads " + relay.topic() + ". It was about "
                                    + Formats.count(relay.lag(), "record") + " behind.")
                            .orElse("");
        } else if (!startsAnew(feed.topic())) {
            return "";
        }
        SourceTopic topic = new SourceTopic(context.kafka(), feed.topic().name());
        String id = topic.id();
        TopicConfig.From from = feed.topic().start().from();
        try (FencedWriter writer = context.migration().fence(draft.table(), RoleName.RELAY)) {
            // What Thaw has read of this very topic before is not read again.
            RelayProgress progress =
                    stored().filter(relay -> relay.topicId().equals(id)).orElse(RelayProgress.before(topic.name(), id));
            writer.commit(context.migration()
                    .progress(draft.table())
                    .record(
                            ProgressStore.RELAY,
                            from == TopicConfig.From.LATEST
                                    ? progress.handedOver(topic.ends())
                                    : progress.waitingFor(RelayProgress.NOT_STARTED, 0)));
        }
        return switch (from) {
            case EARLIEST -> " It gets every record that " + topic.name() + " has.";
            case LATEST -> " It gets the records that reach " + topic.name() + " from now on.";
            case CONNECTOR, GROUP -> " The relay takes over " + topic.name() + " once you stop its earlier reader.";
        };
    }

    private ThawException error(String complaint) {
        return ThawException.misconfigured(draft.table() + ": " + complaint);
    }
}

package dev.thaw.model.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the user says about one table. Column names are as typed, not yet resolved against the catalogue. */
public record TableConfig(
        SourceName source,
        TargetName target,
        @Nullable TargetName view,
        List<String> key,
        @Nullable String time,
        @JsonProperty(defaultValue = "kafka") Writers writers,
        List<String> orderBy,
        @Nullable String partitionBy,
        Map<String, ColumnConfig> columns,
        List<String> ignoreFields,
        List<String> exemptPolicies,
        List<String> inexactJson,
        Map<String, ExtractConfig> extract,
        @JsonProperty(defaultValue = "false") boolean appendOnly,
        @Nullable Duration interval,
        @Nullable TopicConfig topic,
        @Nullable SourceName stage) {
    /** @param was its name in Snowflake before it was renamed there */
    public record ColumnConfig(
            @Nullable String name,
            @Nullable String type,
            @Nullable String codec,
            @JsonProperty(defaultValue = "false") boolean skip,
            @Nullable String was) {
        public static final ColumnConfig DEFAULT = new ColumnConfig(null, null, null, false, null);
        public static final ColumnConfig SKIPPED = new ColumnConfig(null, null, null, true, null);

        public static ColumnConfig named(String name) {
            return new ColumnConfig(name, null, null, false, null);
        }
    }

    /** @param from a JSON column, and any path inside it, as Snowflake's SQL spells them */
    public record ExtractConfig(String from, String type) {}

    /** A config with every other setting left out. */
    public static TableConfig of(
            SourceName source,
            TargetName target,
            Writers writers,
            List<String> key,
            Map<String, ColumnConfig> columns) {
        return new TableConfig(
                source, target, null, key, null, writers, List.of(), null, columns, List.of(), List.of(), List.of(),
                Map.of(), false, null, null, null);
    }

    public TableConfig sortedBy(List<String> sorting, @Nullable String eventTime) {
        return new TableConfig(
                source,
                target,
                view,
                key,
                eventTime,
                writers,
                sorting,
                partitionBy,
                columns,
                ignoreFields,
                exemptPolicies,
                inexactJson,
                extract,
                appendOnly,
                interval,
                topic,
                stage);
    }

    /** Those of a table's columns that are never read. */
    public List<String> skippedAmong(List<String> names) {
        return columns.entrySet().stream()
                .filter(column -> column.getValue().skip())
                .flatMap(column -> Identifiers.candidates(column.getKey(), names).stream())
                .toList();
    }

    /** The view that shows the table's rows as they are now. */
    public TargetName readersView() {
        return requireNonNullElse(view, target.defaultView());
    }

    /** What the user may call the table. */
    public Stream<String> names() {
        return Stream.concat(
                Stream.of(source.toString(), target.toString(), source.table(), target.table()),
                Stream.ofNullable(view).flatMap(name -> Stream.of(name.toString(), name.table())));
    }
}

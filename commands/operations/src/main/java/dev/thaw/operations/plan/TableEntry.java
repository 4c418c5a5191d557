package dev.thaw.operations.plan;

import static dev.thaw.operations.plan.Yaml.scalar;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.Formats;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.TargetType;
import dev.thaw.operations.init.DefaultTypes;
import dev.thaw.snowflake.Inventory;
import dev.thaw.snowflake.Profile.ColumnProfile;
import dev.thaw.snowflake.SourceFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Writes one table of a plan. What a good engineer would set is set, and the comments say why. */
record TableEntry(Yaml yaml, TableSurvey survey) {
    /** With fewer values than this, today's say too little about tomorrow's. */
    private static final long ENOUGH_VALUES = 10_000;

    private static final TargetType DICTIONARY = TargetType.parse("LowCardinality(String)");
    private static final int MAX_DICTIONARY = 10_000;

    void write(TargetNames names, List<Inventory.Job> jobs) {
        Table table = survey.table();
        SourceFacts facts = survey.facts();
        yaml.comment(
                2,
                (facts.kind() == SourceFacts.Kind.TABLE
                                ? ""
                                : "A" + facts.kind().withArticle().substring(1).toLowerCase(Locale.ROOT) + " with ")
                        + Formats.count(survey.profile().rows(), "row") + " of "
                        + Formats.count(table.sourceColumns().size(), "column")
                        + (facts.kind() == SourceFacts.Kind.VIEW
                                ? "."
                                : ", " + Totals.megabytes(facts.bytes()) + " in Snowflake."));
        jobs.stream()
                .filter(job -> job.touches(table.source()))
                .forEach(job -> yaml.comment(2, "The " + job.kind() + " " + job.name() + " touches it."));
        yaml.line(2, "- source: " + scalar(table.source().toString()));
        yaml.line(4, "target: " + scalar(names.target(table.source()).toString()));
        yaml.line(4, "view: " + scalar(names.view(table.source()).toString()));
        writers();
        key();
        order();
        columns();
    }

    private void writers() {
        if (survey.table().writers() == Writers.KAFKA) {
            yaml.comment(4, "If only jobs inside Snowflake write this table, it is mirrored and never cut over:");
            yaml.comment(4, "writers: snowflake");
            return;
        }
        yaml.line(4, "writers: snowflake");
        if (survey.facts().kind() != SourceFacts.Kind.TABLE
                && survey.facts().tracking() != SourceFacts.Tracking.CHANGES) {
            yaml.comment(4, "Unless Snowflake can list its changes, each look at it is a full comparison.");
            yaml.line(4, "interval: 5m");
        }
    }

    private void key() {
        switch (survey.keyOrigin()) {
            case DECLARED -> yaml.comment(4, "The primary key, and it is unique.");
            case DECLARED_BUT_REPEATED ->
                yaml.comment(4, "No key, since its primary key is not unique. Snowflake does not enforce one.");
            case GUESSED ->
                yaml.comment(
                        4,
                        survey.profile().rows() == 0
                                ? "A guess, since the table is empty. Check it."
                                : "Unique today. Check that it is meant to be.");
            case NONE -> {
                if (survey.table().writers() == Writers.KAFKA) {
                    yaml.comment(
                            4, "No likely set of columns is unique, so it has no key: producers can only add rows.");
                }
            }
        }
        survey.keys().stream().skip(1).limit(3).forEach(other -> yaml.comment(4, "Also unique: " + list(other)));
        if (survey.table().hasKey()) {
            yaml.line(4, "key: " + list(survey.table().keyColumns()));
        }
    }

    private void order() {
        Table table = survey.table();
        if (survey.times().size() > 1) {
            yaml.comment(
                    4,
                    "Other times: "
                            + list(survey.times().subList(1, survey.times().size())));
        }
        table.timeColumn()
                .ifPresentOrElse(
                        time -> yaml.line(4, "time: " + name(time)),
                        () -> yaml.comment(
                                4, "No column can be the event `time`, so each change costs a scan of all rows."));
        List<Column> sorting = new ArrayList<>(table.identityColumns());
        sorting.removeAll(table.keyColumns());
        if (!sorting.isEmpty()) {
            yaml.line(4, "orderBy: " + list(sorting));
        }
    }

    private void columns() {
        List<String> lines = new ArrayList<>();
        for (Column column : survey.table().sourceColumns()) {
            List<String> settings = new ArrayList<>();
            if (!column.targetName().equals(column.sourceName().toLowerCase(Locale.ROOT))) {
                settings.add("name: " + scalar(column.targetName()));
            }
            ColumnProfile profile = survey.profileOf(column);
            if (suitsDictionary(profile)) {
                TargetType type = column.targetType().nullable() ? DICTIONARY.orNull() : DICTIONARY;
                settings.add("type: " + scalar(type.name()));
            }
            if (isSerial(profile) && !survey.table().identityColumns().contains(column)) {
                settings.add("codec: 'Delta, ZSTD'");
            }
            if (!settings.isEmpty()) {
                lines.add(name(column) + ": {" + String.join(", ", settings) + "}");
            }
        }
        if (!lines.isEmpty()) {

            yaml.line(4, "columns:");
            lines.forEach(line -> yaml.line(6, line));
        }
    }

    /** Such a type holds any number of texts, so it narrows nothing. */
    private static boolean suitsDictionary(ColumnProfile profile) {
        return profile.column().sourceType().isText()
                && profile.distinct() < MAX_DICTIONARY
                && profile.distinct() * 10 < profile.values();
    }

    /** Integers that count up, as they most likely do with the time too. */
    private static boolean isSerial(ColumnProfile profile) {
        return profile.min() instanceof Long min
                && profile.max() instanceof Long max
                && profile.values() >= ENOUGH_VALUES
                && profile.distinct() > 0.9 * profile.values()
                && (double) max - min < 10.0 * profile.values()
                && DefaultTypes.choose(profile).bytes() <= Long.BYTES;
    }

    private static String list(List<Column> columns) {
        return columns.stream().map(TableEntry::name).collect(joining(", ", "[", "]"));
    }

    private static String name(Column column) {
        return scalar(Identifiers.display(column.sourceName()));
    }
}

package dev.thaw.snowflake;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.version.SchemaStamp;
import dev.thaw.snowflake.SourceFacts.Kind;
import dev.thaw.snowflake.SourceFacts.Tracking;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the {@link SourceFacts} of a name. For a view, they also come from all that it reads. Not safe for several threads. */
final class SourceLookup {
    private static final Pattern CLOCK_OR_CHANCE = Pattern.compile(
            "(?i)\\b(CURRENT_\\w+|LOCALTIME\\w*|SYSDATE|SYSTIMESTAMP|GETDATE|RANDOM|UUID_STRING|SAMPLE|TABLESAMPLE)\\b");

    /** As the driver prints a time in UTC under Snowflake's default format. */
    private static final DateTimeFormatter CREATED_ON = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSS XX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final Snowflake session;
    private final SourceName name;
    private Optional<List<Reference>> references = Optional.empty();
    private String resolvedFor = "";

    /** A table or a view that a view reads, itself or through others. */
    record Reference(SourceName name, boolean isView) {}

    SourceLookup(Snowflake session, SourceName name) {
        this.session = session;
        this.name = name;
    }

    /** Empty if it is gone, or hidden from the role. */
    Optional<SourceFacts> find() {
        Optional<SourceFacts> own = show(name);
        if (own.filter(facts -> facts.kind() == Kind.VIEW).isPresent()) {
            return own.map(this::withReferences);
        }
        references = Optional.empty();
        resolvedFor = "";
        return own;
    }

    Optional<Kind> kind() {
        return show(name).map(SourceFacts::kind);
    }

    boolean isView() {
        return show("VIEWS", name, SourceLookup::view).isPresent();
    }

    /** The references are asked for again only when one of them has changed, since that may wake the warehouse. */
    private SourceFacts withReferences(SourceFacts view) {
        String parameters = SourceSession.digestOfUsers(session);
        SourceFacts whole = combine(view, parameters);
        if (!whole.createdOn().equals(resolvedFor)) {
            references = references();
            whole = combine(view, parameters);
            resolvedFor = whole.createdOn();
        }
        return whole;
    }

    /** CHANGES is trusted only if all that the view reads is in sight, since a swap underneath does not show in it. */
    private SourceFacts combine(SourceFacts view, String parameters) {
        List<SourceFacts> all = new ArrayList<>(List.of(view));
        Tracking tracking = references.isPresent() ? view.tracking() : Tracking.NONE;
        for (Reference reference : references.orElse(List.of())) {
            Optional<SourceFacts> found = show(reference.name);
            found.ifPresent(all::add);
            Tracking own = found.map(SourceFacts::tracking).orElse(reference.isView ? Tracking.NONE : Tracking.TOKEN);
            boolean counts = !reference.isView || own == Tracking.NONE;
            tracking = counts ? Collections.max(List.of(tracking, own)) : tracking;
        }
        return new SourceFacts(
                Kind.VIEW,
                all.stream().map(SourceFacts::createdOn).collect(joining(" ")) + " " + parameters,
                0,
                0,
                all.stream().mapToInt(SourceFacts::retentionDays).min().orElseThrow(),
                tracking,
                "",
                view.comment(),
                queries(all));
    }

    private static String queries(List<SourceFacts> all) {
        List<String> queries = all.stream()
                .filter(facts -> facts.kind() == Kind.VIEW)
                .map(SourceFacts::query)
                .toList();
        return queries.contains("") ? "" : String.join("\n", queries);
    }

    /** Itself, and all that it read at the last {@link #find}. */
    List<SourceName> objects() {
        return Stream.concat(
                        Stream.of(name), references.orElse(List.of()).stream().map(Reference::name))
                .toList();
    }

    /** The tables among those. */
    List<SourceName> tables() {
        return resolvedFor.isEmpty()
                ? List.of(name)
                : references.orElse(List.of()).stream()
                        .filter(one -> !one.isView)
                        .map(Reference::name)
                        .toList();
    }

    /** Empty if Snowflake will not say, as for another role's secure view, or a view that calls a function of the user's. */
    Optional<List<Reference>> references() {
        String sql = """
                SELECT REFERENCED_DATABASE_NAME, REFERENCED_SCHEMA_NAME, REFERENCED_OBJECT_NAME, REFERENCED_OBJECT_TYPE
                FROM TABLE(GET_OBJECT_REFERENCES(DATABASE_NAME => %s, SCHEMA_NAME => %s, OBJECT_NAME => %s))
                ORDER BY 1, 2, 3""".formatted(argument(name.database()), argument(name.schema()), argument(name.table()));
        try {
            return Optional.of(session.list(
                    sql,
                    row -> new Reference(
                            new SourceName(row.getString(1), row.getString(2), row.getString(3)),
                            row.getString(4).equals("VIEW"))));
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            return Optional.empty();
        }
    }

    private static String argument(String part) {
        return SnowflakeSql.literal(Identifiers.quote(part));
    }

    private Optional<SourceFacts> show(SourceName object) {
        return show("TABLES", object, SourceLookup::table).or(() -> show("VIEWS", object, SourceLookup::view));
    }

    private Optional<SourceFacts> show(String subject, SourceName object, Snowflake.Mapper<SourceFacts> mapper) {
        // LIKE ignores case and takes _ for any character, so the name is checked again.
        String sql = "SHOW " + subject + " LIKE "
                + SnowflakeSql.literal(object.table().replace('\\', '_')) + " IN SCHEMA " + SnowflakeSql.schema(object);
        try {
            return session
                    .list(
                            sql,
                            row -> Optional.ofNullable(
                                    row.getString("name").equals(object.table()) ? mapper.map(row) : null))
                    .stream()
                    .flatMap(Optional::stream)
                    .findAny();
        } catch (SnowflakeException e) {
            if (e.isNotFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Every table in the same schema. None if that is gone, or has more than Snowflake lists. */
    static Map<SourceName, SourceFacts> tablesBeside(Snowflake session, SourceName one) {
        try {
            return session
                    .list(
                            "SHOW TABLES IN SCHEMA " + SnowflakeSql.schema(one),
                            row -> Map.entry(one.sibling(row.getString("name")), table(row)))
                    .stream()
                    .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (first, second) -> first));
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            return Map.of();
        }
    }

    private static SourceFacts table(ResultSet row) throws SQLException {
        Kind kind = kind(row);
        // The manual promises no change token for these, so unless an Iceberg table lists its changes, each look
        // compares.
        boolean opaque = kind == Kind.HYBRID_TABLE
                || kind == Kind.EXTERNAL_TABLE
                || (kind == Kind.ICEBERG_TABLE && tracking(row) != Tracking.CHANGES);
        return new SourceFacts(
                kind,
                createdOn(row),
                row.getLong("rows"),
                row.getLong("bytes"),
                kind == Kind.EXTERNAL_TABLE ? 0 : Integer.parseInt(row.getString("retention_time")),
                opaque ? Tracking.NONE : tracking(row),
                text(row, "cluster_by"),
                text(row, "comment"),
                "");
    }

    private static Kind kind(ResultSet row) throws SQLException {
        for (String kind : List.of("DYNAMIC", "EXTERNAL", "HYBRID", "ICEBERG")) {
            if ("Y".equals(row.getString("is_" + kind.toLowerCase(Locale.ROOT)))) {
                return Kind.valueOf(kind + "_TABLE");
            }
        }
        return Kind.TABLE;
    }

    /** Whether its database is another account's share. */
    boolean isShared() {
        String database = name.database();
        return session.list(
                        "SHOW DATABASES LIKE " + SnowflakeSql.literal(database.replace('\\', '_')),
                        row -> row.getString("name").equals(database)
                                && text(row, "kind").equals("IMPORTED DATABASE"))
                .contains(true);
    }

    /** Only its owner sees a secure view's text. */
    private static SourceFacts view(ResultSet row) throws SQLException {
        boolean materialized = "true".equalsIgnoreCase(row.getString("is_materialized"));
        String query = text(row, "text");
        return new SourceFacts(
                materialized ? Kind.MATERIALIZED_VIEW : Kind.VIEW,
                // CREATE OR ALTER changes the query, and not the creation time.
                createdOn(row) + "/" + SchemaStamp.digest(query),
                0,
                0,
                materialized ? 0 : 1,
                query.isEmpty() || CLOCK_OR_CHANCE.matcher(query).find() ? Tracking.NONE : tracking(row),
                "",
                text(row, "comment"),
                query);
    }

    /** The text is stored, so it must not follow the session's time zone or formats. */
    private static String createdOn(ResultSet row) throws SQLException {
        return CREATED_ON.format(row.getTimestamp("created_on").toInstant());
    }

    private static Tracking tracking(ResultSet row) throws SQLException {
        return "ON".equalsIgnoreCase(row.getString("change_tracking")) ? Tracking.CHANGES : Tracking.TOKEN;
    }

    private static String text(ResultSet row, String column) throws SQLException {
        return requireNonNullElse(row.getString(column), "");
    }
}

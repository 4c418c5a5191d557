package dev.thaw.sandbox.snowflake.execute;

import static java.util.stream.Collectors.joining;

import dev.thaw.sandbox.objectstore.ObjectStore;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.listing.Rows;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Statement;
import dev.thaw.sandbox.snowflake.translate.Relation;
import dev.thaw.sandbox.snowflake.translate.Translator;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;

/** Unloads into external stages as Parquet, and lists and removes their files. */
final class Stages {
    private static final Pattern URL = Pattern.compile("s3(?:compat)?://([^/]+)/?(.*)");
    private static final String DEFAULT_FILE_SIZE = "16777216";

    private final Session session;

    /** @param prefix of the keys */
    private record Place(ObjectStore store, String bucket, String prefix) {}

    Stages(Session session) {
        this.session = session;
    }

    Rows execute(Statement.OnStage statement) {
        try {
            if (statement instanceof Statement.Unload unload) {
                return unload(unload);
            } else if (statement instanceof Statement.ListFiles list) {
                return files(place(list.location()), new Field("size", DataType.INTEGER), (key, size) -> size);
            } else if (statement instanceof Statement.RemoveFiles remove) {
                Place place = place(remove.location());
                return files(place, new Field("result", DataType.TEXT), (key, size) -> {
                    place.store.remove(place.bucket, key);
                    return "removed";
                });
            }
            return describe(stage(((Statement.DescribeStage) statement).stage()));
        } catch (SdkException | IOException e) {
            throw new SnowflakeException(
                    "091003", "22000", "Failure using stage area. Cause: [" + e.getMessage() + "]");
        }
    }

    private Entry stage(Name given) {
        Name name = session.namespace().qualify(ObjectKind.STAGE, given);
        return session.namespace()
                .findEntry(ObjectKind.STAGE, name)
                .orElseThrow(() -> SnowflakeException.notFound("Stage", name));
    }

    private Place place(Statement.Location location) {
        Matcher url = URL.matcher(stage(location.stage()).options().getOrDefault("URL", ""));
        if (!url.matches() || session.account().objectStore().isEmpty()) {
            throw SnowflakeException.unsupported("files anywhere but in the S3 server of `thaw sandbox --s3`");
        }
        return new Place(session.account().objectStore().get(), url.group(1), url.group(2) + location.path());
    }

    private static Rows describe(Entry stage) {
        String url = stage.has("URL") ? "[\"" + stage.options().get("URL") + "\"]" : "";
        return new Rows(
                Stream.of("parent_property", "property", "property_type", "property_value", "property_default")
                        .map(name -> new Field(name, DataType.TEXT))
                        .toList(),
                List.of(
                        List.of("STAGE_FILE_FORMAT", "TYPE", "String", "CSV", "CSV"),
                        List.of("STAGE_LOCATION", "URL", "String", url, "")));
    }

    private static Rows files(Place place, Field second, BiFunction<String, Long, Object> action) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        place.store
                .list(place.bucket, place.prefix)
                .forEach((key, size) -> rows.add(List.of("s3://" + place.bucket + "/" + key, action.apply(key, size))));
        return new Rows(List.of(new Field("name", DataType.TEXT), second), rows);
    }

    private Rows unload(Statement.Unload unload) throws IOException {
        Map<String, String> options = unload.options();
        if (!unload.format().equals(Map.of("TYPE", "PARQUET"))
                || !Stream.of("HEADER", "INCLUDE_QUERY_ID", "DETAILED_OUTPUT")
                        .allMatch(option -> "TRUE".equals(options.get(option)))) {
            throw SnowflakeException.unsupported(
                    "an unload other than to Parquet with HEADER, INCLUDE_QUERY_ID and DETAILED_OUTPUT");
        }
        Place place = place(unload.into());
        Relation query = new Translator(session, List.of(), false).query(unload.query());
        String values = IntStream.range(0, query.fields().size())
                .mapToObj(i -> value(query.fields().get(i), "c" + (i + 1)))
                .collect(joining(", "));
        Path directory = Files.createTempDirectory("unload");
        try {
            session.connection()
                    .execute(
                            "COPY (SELECT %s FROM %s) TO %s (FORMAT parquet, COMPRESSION snappy, PER_THREAD_OUTPUT true, FILE_SIZE_BYTES %s)"
                                    .formatted(values, query.as("q"), text(directory), fileSize(options)));
            return upload(directory, place);
        } finally {
            PathUtils.deleteDirectory(directory);
        }
    }

    /** DuckDB would write its widest integer as a float. */
    private static String value(Field field, String column) {
        DataType type = field.type();
        if (type.kind().hasZone()) {
            throw new SnowflakeException(
                    "100171",
                    "22000",
                    "Error encountered when unloading to PARQUET: TIMESTAMP_TZ and LTZ types are not supported for unloading to Parquet.");
        } else if (!EnumSet.of(Kind.NUMBER, Kind.FLOAT, Kind.TEXT, Kind.BINARY, Kind.BOOLEAN, Kind.DATE)
                .contains(type.kind())) {
            throw SnowflakeException.unsupported("unloading a " + type);
        }
        return (type.kind() == Kind.NUMBER ? column + "::DECIMAL(" + type.size() + "," + type.scale() + ")" : column)
                + " AS \"" + field.name().replace("\"", "\"\"") + "\"";
    }

    private Rows upload(Path directory, Place place) throws IOException {
        String queryId = UUID.randomUUID().toString();
        List<List<@Nullable Object>> unloaded = new ArrayList<>();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.sorted().toList()) {
                long rows = session.connection().queryLong("SELECT count(*) FROM read_parquet(" + text(file) + ")");
                if (rows > 0) {
                    String name = "data_" + queryId + "_0_" + unloaded.size() + "_0.snappy.parquet";
                    place.store.put(place.bucket, place.prefix + name, file);
                    unloaded.add(List.of(name, Files.size(file), rows));
                }
            }
        }
        return new Rows(
                List.of(
                        new Field("FILE_NAME", DataType.TEXT),
                        new Field("FILE_SIZE", DataType.INTEGER),
                        new Field("ROW_COUNT", DataType.INTEGER)),
                unloaded);
    }

    private static String text(Path path) {
        return "'" + path.toString().replace("'", "''") + "'";
    }

    private static long fileSize(Map<String, String> options) {
        long bytes = Long.parseLong(options.getOrDefault("MAX_FILE_SIZE", DEFAULT_FILE_SIZE));
        if (bytes > 5L << 30) {
            throw SnowflakeException.compilation(
                    "001008", "22023", "invalid value [" + bytes + "] for parameter 'MAX_FILE_SIZE'");
        }
        return bytes;
    }
}

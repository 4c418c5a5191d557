package dev.thaw.sandbox.snowflake.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.execute.Binding;
import dev.thaw.sandbox.snowflake.listing.Rows;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * The temporary stage through which the driver sends a large array bind, as CSV. It is a directory, which the driver writes as it
 * would cloud storage. The file format has Snowflake's defaults.
 */
record BindStage(Path directory) {
    private static final String CREATE = "CREATE TEMPORARY STAGE IF NOT EXISTS SYSTEM$BIND ";
    private static final String FOLDER = "@SYSTEM\\$BIND/([\\w-]+)";
    private static final Pattern PUT = Pattern.compile("put file://(\\S+) '" + FOLDER + "' overwrite=true");
    private static final String NULL_IF = "\\N";

    /** The answer to one of the driver's own two statements. Empty for any other. */
    Optional<ObjectNode> answer(Session session, String sql) {
        if (sql.startsWith(CREATE)) {
            // The stage is made in the current schema, and there may be none.
            session.namespace().qualify(ObjectKind.STAGE, Name.of("SYSTEM$BIND"));
            return Optional.of(ResultJson.inline(Rows.status("Stage area SYSTEM$BIND successfully created."))
                    .put("statementTypeId", 0x6000));
        }
        Matcher put = PUT.matcher(sql);
        if (!put.matches()) {
            return Optional.empty();
        }
        ObjectNode data =
                ResultJson.object().put("command", "UPLOAD").put("parallel", 1).put("overwrite", true);
        data.putArray("src_locations").add(put.group(1));
        data.putObject("stageInfo")
                .put("locationType", "LOCAL_FS")
                .put("location", directory.resolve(put.group(2)) + "/")
                .putObject("creds");
        return Optional.of(data);
    }

    /** Reads the values of each variable, and removes their files. */
    List<Binding> take(String location) {
        Matcher name = Pattern.compile(FOLDER).matcher(location);
        if (!name.matches()) {
            throw SnowflakeException.notFound("Stage", location);
        }
        Path folder = directory.resolve(name.group(1));
        List<List<@Nullable String>> columns = new ArrayList<>();
        try {
            for (int file = 1; Files.exists(folder.resolve(file + ".gz")); file++) {
                try (InputStream csv =
                        new GZIPInputStream(Files.newInputStream(folder.resolve(file + ".gz")), 1 << 16)) {
                    parse(new String(csv.readAllBytes(), UTF_8).replaceFirst("^\uFEFF", ""), columns);
                }
            }
            PathUtils.deleteDirectory(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return columns.stream().map(values -> new Binding("TEXT", values)).toList();
    }

    /** A CSV library would not tell an empty field, which is NULL, from an empty text in quotes. */
    private static void parse(String csv, List<List<@Nullable String>> columns) {
        for (int at = 0, column = 0; at < csv.length(); ) {
            int end = at;
            for (boolean quoted = false; quoted || (csv.charAt(end) != ',' && csv.charAt(end) != '\n'); end++) {
                quoted ^= csv.charAt(end) == '"';
            }
            if (column == columns.size()) {
                columns.add(new ArrayList<>());
            }
            columns.get(column).add(value(csv.substring(at, end)));
            column = csv.charAt(end) == ',' ? column + 1 : 0;
            at = end + 1;
        }
    }

    private static @Nullable String value(String field) {
        boolean quoted = field.startsWith("\"");
        if (!quoted && field.indexOf('\r') >= 0) {
            // The manual does not say whether it would end the record.
            throw SnowflakeException.unsupported("a staged carriage return without quotes");
        }
        String text = quoted ? field.substring(1, field.length() - 1).replace("\"\"", "\"") : field;
        return field.isEmpty() || text.equals(NULL_IF) ? null : text;
    }
}

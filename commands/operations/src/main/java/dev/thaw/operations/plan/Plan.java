package dev.thaw.operations.plan;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.SourcePattern;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.progress.PolicyAudit;
import dev.thaw.runtime.config.Config;
import dev.thaw.snowflake.AccountPrivileges;
import dev.thaw.snowflake.Inventory;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** {@code plan}: a commented config for existing tables and views, which works as it is. */
public final class Plan {
    private final Snowflake session;
    private final Yaml yaml = new Yaml();
    private final Map<SourceName, Writers> wanted = new LinkedHashMap<>();
    private final Map<SourceName, ThawException> leftOut = new LinkedHashMap<>();
    private final List<Inventory.Job> jobs = new ArrayList<>();
    private Totals totals = Totals.NONE;

    private Plan(Snowflake session) {
        this.session = session;
    }

    /** A table that cannot be planned becomes a comment, and spoils no other. */
    public static Plan of(Environment environment, List<SourcePattern> patterns) {
        try (Snowflake session = new Snowflake(environment, "plan")) {
            Plan plan = new Plan(session);
            patterns.forEach(plan::select);
            plan.write(patterns.stream().map(SourcePattern::database).distinct().toList());
            return plan;
        }
    }

    /** Nobody has said who writes the tables behind a wildcard, so they are mirrored. */
    private void select(SourcePattern pattern) {
        if (pattern.table().isPresent()) {
            wanted.put(pattern.table().get(), Writers.KAFKA);
            return;
        }
        List<SourceName> found = new Inventory(session, pattern.database()).objects(pattern.schema());
        if (found.isEmpty()) {
            throw ThawException.misconfigured(
                    pattern + " has no table or view that the role may see. Check the name and SNOWFLAKE_ROLE.");
        }
        found.forEach(table -> wanted.putIfAbsent(table, Writers.SNOWFLAKE));
    }

    private void write(List<String> databases) {
        if (!new AccountPrivileges(session).holdsAll(session.role(), PolicyAudit.PRIVILEGES)) {
            yaml.comment(
                    0,
                    "This role does not see every policy. Run `thaw init` with one that has "
                            + String.join(", ", PolicyAudit.PRIVILEGES) + ".");
        }
        databases.forEach(this::findJobs);
        yaml.line(
                0,
                "name: "
                        + Identifiers.ascii(databases.get(0).toLowerCase(Locale.ROOT))
                                .replaceFirst("(?<=^.{50}).*", ""));
        yaml.line(0, "tables:");
        TargetNames names = new TargetNames(wanted.keySet());
        wanted.forEach((table, writers) -> write(table, writers, names));
        totals.lines().forEach(line -> yaml.comment(0, line));
    }

    private void findJobs(String database) {
        try {
            jobs.addAll(new Inventory(session, database).jobs());
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            yaml.comment(
                    0,
                    "The streams, tasks, pipes and procedures of " + database + " are not listed. " + e.getMessage());
        }
    }

    private void write(SourceName table, Writers writers, TargetNames names) {
        try {
            if (totals.tables() == Config.MAX_TABLES) {
                throw ThawException.refused("A config has up to " + Config.MAX_TABLES
                        + " tables. Plan it for another, and give that its own `name`.");
            }
            TableSurvey survey = TableSurvey.of(session, table, writers);
            new TableEntry(yaml, survey).write(names, jobs);
            totals = totals.plus(survey);
        } catch (RuntimeException e) {
            ThawException reason = Failures.explain(e);
            leftOut.put(table, reason);
            yaml.comment(2, table + " is left out. " + reason.getMessage());
        }
    }

    /** Empty if every table was left out. */
    public Optional<String> config() {
        return totals.tables() > 0 ? Optional.of(yaml.toString()) : Optional.empty();
    }

    public Totals totals() {
        return totals;
    }

    /** The tables that could not be planned, each with the reason. */
    public Map<SourceName, ThawException> leftOut() {
        return Collections.unmodifiableMap(leftOut);
    }

    /** A database may well hold something that cannot be moved. That is a failure only if it was named, or an outage hid it. */
    public int exitCode() {
        return leftOut.entrySet().stream()
                .filter(left -> totals.tables() == 0
                        || wanted.get(left.getKey()) == Writers.KAFKA
                        || left.getValue().kind() == ThawException.Kind.UNAVAILABLE)
                .mapToInt(left -> left.getValue().kind().exitCode())
                .max()
                .orElse(0);
    }
}

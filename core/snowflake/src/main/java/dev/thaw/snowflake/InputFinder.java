package dev.thaw.snowflake;

import static dev.thaw.snowflake.SnowflakeSql.literal;

import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.protocol.progress.SourceInputs;
import dev.thaw.snowflake.SourceFacts.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows a view or a dynamic table down to the tables that have rows of their own. */
public final class InputFinder {
    private final Snowflake session;
    private final Set<SourceName> visited = new HashSet<>();
    private final List<SourceName> tables = new ArrayList<>();
    private @Nullable String hidden;

    private InputFinder(Snowflake session) {
        this.session = session;
    }

    /** Empty if the source is gone, or hidden from the role. */
    public static Optional<SourceInputs> find(Snowflake session, SourceName source, String createdOn, Instant now) {
        return new SourceLookup(session, source).kind().map(kind -> {
            InputFinder finder = new InputFinder(session);
            if (kind.isDerived()) {
                finder.follow(source, kind);
            }
            return new SourceInputs(createdOn, now, kind.isDerived(), List.copyOf(finder.tables), finder.hidden);
        });
    }

    private void visit(SourceName name) {
        if (visited.add(name)) {
            new SourceLookup(session, name)
                    .kind()
                    .ifPresentOrElse(
                            kind -> follow(name, kind),
                            () -> hidden = "Thaw's role cannot see " + name + ". Grant it SELECT on that.");
        }
    }

    private void follow(SourceName name, Kind kind) {
        if (!kind.isDerived()) {
            tables.add(name);
        } else if (kind == Kind.DYNAMIC_TABLE) {
            ofDynamicTable(name)
                    .ifPresentOrElse(
                            inputs -> inputs.forEach(this::visit),
                            () -> hidden = "Thaw's role cannot see what the dynamic table " + name
                                    + " reads. Grant it MONITOR on that.");
        } else {
            // These include what the views among them read.
            new SourceLookup(session, name)
                    .references()
                    .ifPresentOrElse(
                            references -> references.stream()
                                    .filter(reference -> !reference.isView())
                                    .forEach(reference -> visit(reference.name())),
                            () -> hidden = "Snowflake does not say what the view " + name
                                    + " reads, as with another role's secure view or a function of your own.");
        }
    }

    /** Without MONITOR, Snowflake lists the table with no inputs. */
    private Optional<List<SourceName>> ofDynamicTable(SourceName name) {
        String sql = """
                SELECT F.VALUE:name::VARCHAR
                FROM TABLE(%s.INFORMATION_SCHEMA.DYNAMIC_TABLE_GRAPH_HISTORY()) G, LATERAL FLATTEN(INPUT => G.INPUTS) F
                WHERE G.DATABASE_NAME = %s AND G.SCHEMA_NAME = %s AND G.NAME = %s""".formatted(
                        Identifiers.quote(name.database()),
                        literal(name.database()),
                        literal(name.schema()),
                        literal(name.table()));
        try {
            return Optional.of(session.list(sql, row -> SourceName.parse(row.getString(1))))
                    .filter(inputs -> !inputs.isEmpty());
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            return Optional.empty();
        } catch (IllegalArgumentException notAName) {
            return Optional.empty();
        }
    }
}

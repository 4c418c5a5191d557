package dev.thaw.snowflake;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.thaw.model.table.SourceName;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks about many sources with one statement for each schema, and one for each few hundred tables. None needs a running warehouse. */
public record SourceStates(Snowflake session) {
    private static final int TOKENS_PER_QUERY = 200;

    /** @param token see {@link SourceHistory#changeToken} */
    public record State(String createdOn, SourceFacts.Tracking tracking, int retentionDays, String token) {}

    /** Leaves out whatever is gone, is no table, or may change while its token does not. */
    public Map<SourceName, State> ofTables(Collection<SourceName> names) {
        Map<SourceName, SourceFacts> facts = new HashMap<>();
        names.stream()
                .collect(toMap(SnowflakeSql::schema, name -> name, (one, other) -> one))
                .values()
                .forEach(inSchema -> facts.putAll(SourceLookup.tablesBeside(session, inSchema)));
        facts.values().removeIf(table -> !table.hasChangeToken());
        List<SourceName> found = names.stream().filter(facts::containsKey).toList();
        Map<SourceName, State> states = new HashMap<>();
        for (int from = 0; from < found.size(); from += TOKENS_PER_QUERY) {
            tokens(found.subList(from, Math.min(found.size(), from + TOKENS_PER_QUERY)))
                    .forEach((name, token) -> states.put(name, state(requireNonNull(facts.get(name)), token)));
        }
        return states;
    }

    /** One table that has just gone fails the statement, so the others are then asked about in halves. */
    private Map<SourceName, String> tokens(List<SourceName> names) {
        Map<SourceName, String> tokens = new HashMap<>();
        try {
            session.one(names.stream().map(Catalog::changeTokenOf).collect(joining(", ", "SELECT ", "")), row -> {
                for (int i = 0; i < names.size(); i++) {
                    tokens.put(names.get(i), String.valueOf(row.getString(i + 1)));
                }
                return tokens;
            });
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            if (names.size() > 1) {
                tokens.putAll(tokens(names.subList(0, names.size() / 2)));
                tokens.putAll(tokens(names.subList(names.size() / 2, names.size())));
            }
        }
        return tokens;
    }

    /** The same for a view, or for anything else that takes statements of its own. Empty if Snowflake cannot say when it changes. */
    public static Optional<State> of(Catalog catalog) {
        try {
            return catalog.findFacts()
                    .filter(SourceFacts::hasChangeToken)
                    .map(facts -> state(facts, catalog.changeToken()));
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            return Optional.empty();
        }
    }

    private static State state(SourceFacts facts, String token) {
        return new State(facts.createdOn(), facts.tracking(), facts.retentionDays(), token);
    }
}

package dev.thaw.queries.superset;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.thaw.core.config.Environment;
import dev.thaw.queries.compare.Suite;
import dev.thaw.runtime.config.Scalar;
import dev.thaw.runtime.config.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A dashboard as a user's file describes it. */
public record Dashboard(String name, List<Chart> charts) {
    /** A number is the first column. A line, bar or pie has its labels there, and its values in the others. */
    public enum Style {
        NUMBER,
        LINE,
        BAR,
        PIE,
        TABLE
    }

    /**
     * @param sql ClickHouse's
     * @param old Snowflake's, with the same columns
     */
    public record Chart(
            String name, Style type, String sql, @Nullable String old) {}

    record Document(List<Entry> dashboards) {}

    record Entry(String name, List<ChartEntry> charts) {}

    record ChartEntry(
            String name,
            String type,

            @JsonProperty("new") @JsonDeserialize(contentUsing = Scalar.Verbatim.class)
            List<String> sql,

            @JsonDeserialize(contentUsing = Scalar.Verbatim.class)
            List<String> old) {}

    public static List<Dashboard> read(Path file, Environment environment) {
        Settings root = new Settings(file, environment);
        return named(
                root,
                "dashboards",
                root.read(Document.class).dashboards,
                Entry::name,
                (at, entry) -> new Dashboard(
                        entry.name, named(at, "charts", entry.charts, ChartEntry::name, Dashboard::chart)));
    }

    /** Superset's ids are made from the names. */
    private static <E, T> List<T> named(
            Settings at, String key, List<E> items, Function<E, String> name, BiFunction<Settings, E, T> reader) {
        if (items.isEmpty() || items.stream().map(name).distinct().count() < items.size()) {
            throw at.error(key, "must list one or more, each with a name of its own.");
        }
        return IntStream.range(0, items.size())
                .mapToObj(i -> reader.apply(at.at(key + "[" + i + "]"), items.get(i)))
                .toList();
    }

    private static Chart chart(Settings at, ChartEntry chart) {
        Style type = Stream.of(Style.values())
                .filter(known -> known.name().equalsIgnoreCase(chart.type))
                .findAny()
                .orElseThrow(() -> at.error("type", "must be number, line, bar, pie or table."));
        return new Chart(
                chart.name,
                type,
                Suite.query(at, "new", chart.sql),
                chart.old.isEmpty() ? null : Suite.query(at, "old", chart.old));
    }
}

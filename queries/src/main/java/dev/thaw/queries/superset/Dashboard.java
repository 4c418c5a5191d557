package dev.thaw.queries.superset;

import dev.thaw.core.config.Environment;
import dev.thaw.core.config.Section;
import dev.thaw.queries.compare.Suite;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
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

    public static List<Dashboard> read(Path file, Environment environment) {
        return named(
                Section.read(file, environment).allow("dashboards"),
                "dashboards",
                dashboard -> new Dashboard(
                        dashboard.allow("name", "charts").text("name"), named(dashboard, "charts", Dashboard::chart)));
    }

    /** Superset's ids are made from the names. */
    private static <T> List<T> named(Section parent, String key, Function<Section, T> reader) {
        List<Section> items = parent.sections(key);
        if (items.isEmpty()
                || items.stream().map(item -> item.text("name")).distinct().count() < items.size()) {
            throw parent.error(key, "must list one or more, each with a name of its own.");
        }
        return items.stream().map(reader).toList();
    }

    private static Chart chart(Section chart) {
        chart.allow("name", "type", "new", "old");
        String typed = chart.text("type").toUpperCase(Locale.ROOT);
        Style type = Stream.of(Style.values())
                .filter(known -> known.name().equals(typed))
                .findAny()
                .orElseThrow(() -> chart.error("type", "must be number, line, bar, pie or table."));
        return new Chart(
                chart.text("name"),
                type,
                Suite.query(chart, "new"),
                chart.has("old") ? Suite.query(chart, "old") : null);
    }
}

package dev.thaw.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.thaw.model.Formats;
import dev.thaw.operations.check.Checklist.Item;
import dev.thaw.operations.check.Checklist.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The results of {@code check} as lines of text. The summary comes last, where it stays on the screen. */
final class CheckText {
    private static final int SCREENFUL = 50;

    private CheckText() {}

    /** A line for each item, in the order in which they were tried. */
    static List<String> inFull(List<Item> items) {
        return lines(items.stream(), items);
    }

    /** In a long list, tables share a line where a check says the same of them. The failures come last, each in full. */
    static List<String> inBrief(List<Item> items) {
        if (items.size() <= SCREENFUL) {
            return inFull(items);
        }
        Stream<Item> shared = items.stream()
                .filter(Item::ok)
                .collect(groupingBy(
                        item -> List.of(item.status(), item.check(), item.fix() == null), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(CheckText::merge);
        Stream<Item> failed = items.stream().filter(item -> !item.ok());
        return lines(Stream.concat(shared, failed).sorted(Comparator.comparing(Item::status)), items);
    }

    private static Item merge(List<Item> alike) {
        Item first = alike.get(0);
        String others = alike.size() == 1 ? "" : " and " + Formats.count(alike.size() - 1, "other");
        // Only what is to do has a fix, and init makes each table's.
        String fix = alike.size() > 1 && first.fix() != null ? "thaw init" : first.fix();
        return new Item(first.subject() + others, first.check(), first.status(), first.problem(), fix);
    }

    private static List<String> lines(Stream<Item> shown, List<Item> all) {
        List<String> lines = new ArrayList<>();
        shown.forEach(item -> {
            lines.add("%-8s%s: %s".formatted(label(item.status()), item.subject(), item.check()));
            Optional.ofNullable(item.problem()).ifPresent(problem -> lines.add("        " + problem));
            Optional.ofNullable(item.fix()).ifPresent(fix -> lines.add("        Run: " + fix));
        });
        lines.addAll(List.of("", summary(all)));
        return lines;
    }

    private static String summary(List<Item> items) {
        StringJoiner counts = new StringJoiner(", ", Formats.count(items.size(), "check") + ": ", ". ");
        for (Status status : Status.values()) {
            long count = count(items, status);
            if (count > 0) {
                counts.add(Formats.number(count) + " " + (status == Status.FAILED ? "failed" : label(status)));
            }
        }
        if (count(items, Status.FAILED) > 0) {
            return counts + "Mend what failed, and check again.";
        }
        return counts
                + (count(items, Status.TO_DO) > 0
                        ? "Run `thaw init`, which sees to the rest."
                        : "Nothing needs mending.");
    }

    private static long count(List<Item> items, Status status) {
        return items.stream().filter(item -> item.status() == status).count();
    }

    private static String label(Status status) {
        return switch (status) {
            case OK -> "ok";
            case TO_DO -> "to do";
            case NOT_TRIED -> "skipped";
            case FAILED -> "FAILED";
        };
    }
}

package dev.thaw.cli;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.verify.ForeignVerification;
import dev.thaw.operations.verify.Verification;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "verify", description = "Compares every row, up to what was written when it started.")
final class VerifyCommand extends TableCommand {
    private static final int SHOWN = 50;

    @Mixin
    private WaitOption waitOption = new WaitOption();

    @Option(
            names = "--against",
            paramLabel = "DB.TABLE",
            description = "Compare the source with this ClickHouse table, such as the one that a new loader fills.")
    private @Nullable String against;

    @Option(
            names = "--ignore",
            paramLabel = "COLUMN",
            split = ",",
            description = "With --against: leave these columns out.")
    private List<String> ignored = new ArrayList<>();

    @Override
    int run(Context context) {
        if (against == null && !ignored.isEmpty()) {
            throw ThawException.misconfigured("--ignore needs --against. Thaw's own target is always compared whole.");
        }
        TableResults<Verification> tables = against != null
                ? against(context, against)
                : context.eachTableUnderWay(tableNames)
                        .then(table -> table, table -> Verification.of(context, table, waitOption.start(context)));
        int code = exitCode(tables, tables.results());
        report(
                tables,
                Map.of("equal", code == 0, "tables", tables.results()),
                against != null ? VerifyCommand::differences : VerifyCommand::lines);
        return code;
    }

    private TableResults<Verification> against(Context context, String name) {
        List<TableConfig> sources = context.config().select(tableNames);
        if (sources.size() != 1) {
            throw ThawException.misconfigured("--against compares one source. Name it with --table.");
        }
        TargetName other;
        try {
            other = TargetName.parse(name);
        } catch (IllegalArgumentException e) {
            throw ThawException.misconfigured("--against is wrong: " + e.getMessage());
        }
        return TableResults.of(
                sources, TableConfig::source, source -> ForeignVerification.of(context, source, other, ignored));
    }

    static int exitCode(TableResults<?> tables, List<Verification> results) {
        return results.stream().mapToInt(Verification::exitCode).reduce(tables.exitCode(), Math::max);
    }

    private static List<String> differences(Verification result) {
        List<String> lines = new ArrayList<>(List.of(result.summary()));
        result.differences().stream().limit(SHOWN).forEach(difference -> lines.add("  " + difference));
        if (result.differences().size() > SHOWN) {
            lines.add("  … and more. --json lists up to 1,000.");
        }
        return lines;
    }

    static List<String> lines(Verification result) {
        List<String> lines = new ArrayList<>(differences(result));
        if (result.differences().stream()
                .anyMatch(difference -> difference.cure().isEmpty())) {
            lines.add("`thaw repair` mends each row for which no other step is named.");
        }
        if (result.foundDifferences() && result.unchecked() != null) {
            lines.add("The rows from before the cutover were not compared. " + result.unchecked());
        }
        if (result.badKeys() > 0) {
            lines.add("Mend the keys in Snowflake: each row needs one of its own.");
        }
        return lines;
    }
}

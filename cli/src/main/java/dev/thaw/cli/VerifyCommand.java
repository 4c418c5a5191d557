package dev.thaw.cli;

import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.verify.Verification;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "verify", description = "Compares every row, up to what was written when it started.")
final class VerifyCommand extends TableCommand {
    private static final int SHOWN = 50;

    @Mixin
    private WaitOption waitOption = new WaitOption();

    @Override
    int run(Context context) {
        TableResults<Verification> tables = context.eachTableUnderWay(tableNames)
                .then(table -> table, table -> Verification.of(context, table, waitOption.start(context)));
        int code = exitCode(tables, tables.results());
        report(tables, Map.of("equal", code == 0, "tables", tables.results()), VerifyCommand::lines);
        return code;
    }

    static int exitCode(TableResults<?> tables, List<Verification> results) {
        return results.stream().mapToInt(Verification::exitCode).reduce(tables.exitCode(), Math::max);
    }

    static List<String> lines(Verification result) {
        List<String> lines = new ArrayList<>(List.of(result.summary()));
        result.differences().stream().limit(SHOWN).forEach(difference -> lines.add("  " + difference));
        if (result.differences().size() > SHOWN) {
            lines.add("  … and more. --json lists up to 1,000.");
        }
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

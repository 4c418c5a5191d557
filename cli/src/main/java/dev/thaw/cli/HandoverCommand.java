package dev.thaw.cli;

import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.init.HandoverAnswer;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "handover",
        description = "Confirms what the relay cannot tell by itself about a topic's earlier reader.")
final class HandoverCommand extends TableCommand {
    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Mixin
    private WaitOption waitOption = new WaitOption();

    @Override
    int run(Context context) {
        TableResults<Table> all = context.eachTable(tableNames);
        TableResults<Table> tables =
                tableNames.isEmpty() ? all.preferring(table -> HandoverAnswer.isAwaited(context, table)) : all;
        TableResults<HandoverAnswer> answers = tables.then(table -> table, table -> HandoverAnswer.of(context, table));
        for (HandoverAnswer answer : answers.results()) {
            terminal().err().println(StatusText.safe(answer.table() + ": " + answer.question()));
        }
        if (!answers.results().isEmpty()) {
            confirmation.ask(terminal(), "Thaw will take your word for it.", "handover");
        }
        TableResults<HandoverAnswer.Outcome> outcomes =
                answers.then(HandoverAnswer::table, answer -> answer.give(waitOption.start(context)));
        return report(
                outcomes,
                Map.of("tables", outcomes.results()),
                outcome -> List.of(StatusText.safe(
                        outcome.source() + ": confirmed. " + outcome.relay().text())));
    }
}

package dev.thaw.operations.init;

import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.control.ControlRecord.Defined;
import dev.thaw.model.control.ControlRecord.Revision;
import dev.thaw.model.control.ControlRecord.Signature;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.operations.Context;
import dev.thaw.operations.init.Definitions.Draft;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.wire.ChangeEncoder;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;

/** Makes the control record for a definition. */
public final class Registration {
    private Registration() {}

    /** The record that replaces a table's definition. Its schema is registered first. */
    public static Defined next(Context context, TableControl control, Draft draft, Cause cause) {
        return new Defined(
                draft.table(),
                register(context, draft.table()),
                control.defined().topicIds(),
                Signature.now(context.clock()),
                new Revision(control.definitionNumber(), cause),
                draft.feed());
    }

    static Defined first(Context context, Draft draft, Map<String, String> topicIds) {
        return new Defined(
                draft.table(),
                register(context, draft.table()),
                topicIds,
                Signature.now(context.clock()),
                null,
                draft.feed());
    }

    private static int register(Context context, Table table) {
        Topics topics = context.topics(table);
        Schema schema = ChangeEncoder.schema(table);
        if (table.writers() == Writers.KAFKA) {
            for (String topic : List.of(topics.dual(), topics.main())) {
                context.registry().register(topic, schema);
                if (!context.registry().allowAnySchema(topic)) {
                    context.say("The registry does not let Thaw set the compatibility of " + topic
                            + "-value to NONE. Until its owner does, it may refuse a producer's own schema.");
                }
            }
        }
        return context.registry().register(topics.backlog(), schema);
    }
}

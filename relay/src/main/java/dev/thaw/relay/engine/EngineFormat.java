package dev.thaw.relay.engine;

import dev.thaw.model.table.Column;
import java.util.List;

/** How the engine reads a topic's records, and where a view finds their fields. */
interface EngineFormat {
    /** The columns of the engine's table. */
    List<String> declarations();

    /** The value of {@code kafka_format}, and the settings that follow it. */
    String settings();

    /** What the view works out once for each record, each with its alias. */
    List<String> prepared();

    /** The lambdas that the fields use. */
    List<String> functions();

    /** What must hold for each record. */
    List<Requirement> requirements();

    Field field(Column column);
}

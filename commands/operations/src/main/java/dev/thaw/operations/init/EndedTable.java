package dev.thaw.operations.init;

import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.operations.Context;

/**
 * What {@code init} does once a migration has ended. Records still flow, and one with an unknown field stops them, so it takes
 * {@code ignoreFields} from the config. That needs neither warehouse.
 */
record EndedTable(Context context, TableControl control) {
    /** Returns the table's line. */
    String apply(TableConfig config) {
        Table table = control.table();
        String state = table + " is in " + control.phase();
        if (control.isCleaned() || table.ignoreFields().equals(config.ignoreFields())) {
            return state + ". To move it again, use a config with another `name`.";
        }
        context.requireNoRebuild(table);
        context.controlLog()
                .redefine(control.redefined(
                        table.ignoring(config.ignoreFields()),
                        control.isReleased() ? Cause.RELEASED : Cause.ALTERED,
                        context.clock()));
        return state + ", and now ignores "
                + (config.ignoreFields().isEmpty()
                        ? "no field"
                        : "these fields: " + String.join(", ", config.ignoreFields()))
                + ".";
    }
}

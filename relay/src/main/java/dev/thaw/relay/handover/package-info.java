/** Finds where the earlier reader of a topic stopped, and asks the operator about whatever is in doubt. */
package dev.thaw.relay.handover;

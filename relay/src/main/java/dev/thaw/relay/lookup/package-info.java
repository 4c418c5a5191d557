/** Finds a key's latest row, for the values that Debezium leaves out of an update. */
package dev.thaw.relay.lookup;

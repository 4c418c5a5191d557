/** Keeps the writes of a key in order where they come from several partitions. */
package dev.thaw.relay.order;

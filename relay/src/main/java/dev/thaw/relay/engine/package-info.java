/** Prints the SQL with which ClickHouse's Kafka engine reads a topic after the relay. */
package dev.thaw.relay.engine;

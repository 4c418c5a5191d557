/** Kafka's clients, and the topics that a migration needs. */
package dev.thaw.protocol.kafka;

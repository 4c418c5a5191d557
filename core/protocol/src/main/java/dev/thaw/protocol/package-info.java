/** What Thaw keeps in Kafka, and how a process opens it. */
package dev.thaw.protocol;

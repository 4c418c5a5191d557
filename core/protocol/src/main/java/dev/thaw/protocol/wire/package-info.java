/** Changes as Avro, in live records and in backlog chunks. */
package dev.thaw.protocol.wire;

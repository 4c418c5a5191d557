/** Reads a target's rows and their fingerprints. */
package dev.thaw.clickhouse.rows;

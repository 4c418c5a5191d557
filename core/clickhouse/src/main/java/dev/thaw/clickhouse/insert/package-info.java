/** Inserts each row once, and finishes an insert whose outcome is unknown. */
package dev.thaw.clickhouse.insert;

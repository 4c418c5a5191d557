/** {@code complete} and {@code abort}, and the record of a migration. */
package dev.thaw.operations.complete;

/** {@code dead-letters}: lists, retries and dismisses. */
package dev.thaw.operations.deadletter;

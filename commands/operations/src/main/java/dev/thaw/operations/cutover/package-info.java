/** {@code cutover} and {@code rollback}. */
package dev.thaw.operations.cutover;

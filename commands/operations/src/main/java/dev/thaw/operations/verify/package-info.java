/** {@code verify} and {@code repair}. */
package dev.thaw.operations.verify;

/** {@code compare} and {@code bench}. */
package dev.thaw.queries.compare;

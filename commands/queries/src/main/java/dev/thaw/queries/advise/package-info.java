/** {@code advise}. */
package dev.thaw.queries.advise;

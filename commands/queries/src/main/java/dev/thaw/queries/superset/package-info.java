/** {@code superset}. */
package dev.thaw.queries.superset;

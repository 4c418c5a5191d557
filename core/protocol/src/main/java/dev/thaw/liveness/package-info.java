/** A role's lease on a table, and the signs of life that tell a slow role from a stuck one. */
package dev.thaw.liveness;

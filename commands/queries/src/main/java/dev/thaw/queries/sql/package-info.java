/** Runs users' SQL on either warehouse. */
package dev.thaw.queries.sql;

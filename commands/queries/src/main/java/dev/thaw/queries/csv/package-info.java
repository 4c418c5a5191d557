/** CSV files as people save them. */
package dev.thaw.queries.csv;

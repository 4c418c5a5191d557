/** A table on both sides: its names, columns, key and rows. */
package dev.thaw.model.table;

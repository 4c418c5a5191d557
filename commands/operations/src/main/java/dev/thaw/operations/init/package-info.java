/** {@code init}: defines each table, and creates what it needs. */
package dev.thaw.operations.init;

/** {@code check}: tests the services and the tables, and changes nothing. */
package dev.thaw.operations.check;

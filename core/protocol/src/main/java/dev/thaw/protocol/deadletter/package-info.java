/** What could not be stored, and changes in Snowflake that are held after a cutover. */
package dev.thaw.protocol.deadletter;

/** Changes that were made in Snowflake after a cutover, and that wait for the operator as dead letters. */
package dev.thaw.core.held;

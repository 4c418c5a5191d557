package dev.thaw.core.held;

/** Changes that were made in Snowflake after a cutover, and that wait for the operator as dead letters. */

/** Snowflake's session and SQL, with one mapping for each column type. */
package dev.thaw.snowflake;

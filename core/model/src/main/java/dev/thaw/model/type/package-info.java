/** One class for each Snowflake column type, and the ClickHouse types that can hold them. */
package dev.thaw.model.type;

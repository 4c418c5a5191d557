/** Creates, alters, rebuilds and inspects a target table and the views on it. */
package dev.thaw.clickhouse.schema;

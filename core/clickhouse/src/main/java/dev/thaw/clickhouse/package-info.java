/** ClickHouse's client and SQL, with one mapping for each column type. */
package dev.thaw.clickhouse;

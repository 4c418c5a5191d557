/** Lists a target's parts, which show a change without a row being read. */
package dev.thaw.clickhouse.parts;

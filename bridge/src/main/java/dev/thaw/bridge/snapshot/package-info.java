/** Loads the splits of a snapshot straight into ClickHouse. */
package dev.thaw.bridge.snapshot;

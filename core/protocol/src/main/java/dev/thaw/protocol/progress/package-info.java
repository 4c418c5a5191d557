/** What each role stores in a table's state topic, for itself and for the others. */
package dev.thaw.protocol.progress;

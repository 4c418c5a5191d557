/** What the monitor is told. */
package dev.thaw.protocol.parity;

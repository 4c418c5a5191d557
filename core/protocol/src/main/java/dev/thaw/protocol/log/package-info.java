/** The two logs that give order: the live log for writes, and the control log for decisions. */
package dev.thaw.protocol.log;

/** {@code run}: starts the roles of one process. */
package dev.thaw.operations.run;

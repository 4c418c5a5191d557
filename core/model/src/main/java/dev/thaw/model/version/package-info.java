/** The order of writes: positions in the live log, checkpoints, and the versions made from them. */
package dev.thaw.model.version;

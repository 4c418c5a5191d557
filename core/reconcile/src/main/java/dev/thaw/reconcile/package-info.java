/** Compares the warehouses at a checkpoint: by fingerprints first, and by rows where those differ. */
package dev.thaw.reconcile;

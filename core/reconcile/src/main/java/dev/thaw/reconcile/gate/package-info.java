/** From evidence to a verdict: the ledger, the gate, and the status that is shown of a table. */
package dev.thaw.reconcile.gate;

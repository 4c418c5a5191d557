/** Looks for views, policies and topics that put rows at risk. */
package dev.thaw.reconcile.hazard;

/** A table's phase as a fold over the control log, and who decides its rows in each phase. */
package dev.thaw.model.control;

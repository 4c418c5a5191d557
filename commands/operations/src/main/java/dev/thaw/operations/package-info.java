/** What the operator's commands share. Each stage of the runbook has a package below. */
package dev.thaw.operations;

/** Runs roles: shares the tables among instances, and starts a role again when it fails. */
package dev.thaw.runtime.role;

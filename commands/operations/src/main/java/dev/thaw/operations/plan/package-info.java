/** {@code plan}: a config for existing tables. */
package dev.thaw.operations.plan;

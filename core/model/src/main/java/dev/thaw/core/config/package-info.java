/** A released name: see {@link dev.thaw.core}. */
package dev.thaw.core.config;

/** Reads thaw.yaml, and binds any other YAML file in the same way. */
package dev.thaw.runtime.config;

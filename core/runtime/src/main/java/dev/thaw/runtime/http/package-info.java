/** A process's health check and metrics. */
package dev.thaw.runtime.http;

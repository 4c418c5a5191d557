/** What every module shares: formats for people, waiting, and secrets. */
package dev.thaw.model;

/** {@code rebuild}: gives a target another shape while writes go on. */
package dev.thaw.operations.rebuild;

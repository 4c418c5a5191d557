package dev.thaw.model.control;

import java.time.Duration;

/** The settings under {@code gate} that its conditions are measured against. */
public record GateLimits(Duration maxLag, Duration stableFor, Duration quietFor) {}

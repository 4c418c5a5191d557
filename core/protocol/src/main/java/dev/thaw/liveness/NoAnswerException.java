package dev.thaw.liveness;

import dev.thaw.core.ThawException;

/** A {@link ServerCall} was given up. The server may have done what was asked, or may still do it. */
public final class NoAnswerException extends ThawException {
    NoAnswerException(String message) {
        super(Kind.UNAVAILABLE, message, null);
    }
}

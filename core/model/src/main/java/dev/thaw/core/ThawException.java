package dev.thaw.core;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the user: it names the cause and the next step. */
public class ThawException extends RuntimeException {
    /** What went wrong, as far as a script needs to know. */
    public enum Kind {
        REFUSED(1),
        MISCONFIGURED(2),
        UNAVAILABLE(3);

        private final int exitCode;

        Kind(int exitCode) {
            this.exitCode = exitCode;
        }

        public int exitCode() {
            return exitCode;
        }
    }

    private final Kind kind;

    public ThawException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public static ThawException refused(String message) {
        return new ThawException(Kind.REFUSED, message, null);
    }

    public static ThawException misconfigured(String message) {
        return new ThawException(Kind.MISCONFIGURED, message, null);
    }

    public static ThawException misconfigured(String message, Throwable cause) {
        return new ThawException(Kind.MISCONFIGURED, message, cause);
    }

    public static ThawException unavailable(String message) {
        return new ThawException(Kind.UNAVAILABLE, message, null);
    }

    public static ThawException unavailable(String message, Throwable cause) {
        return new ThawException(Kind.UNAVAILABLE, message, cause);
    }

    /** Keeps the thread's interrupt flag, so that callers further up stop too. */
    public static ThawException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new ThawException(Kind.UNAVAILABLE, "Stopped before the work was done.", cause);
    }

    /** For a handler that can go on after a refusal, but not after an outage. */
    public void rethrowIfUnavailable() {
        if (kind == Kind.UNAVAILABLE) {
            throw this;
        }
    }

    public void rethrowUnless(Kind expected) {
        if (kind != expected) {
            throw this;
        }
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}

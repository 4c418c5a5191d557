package dev.thaw.sandbox;

/** The sandbox could not do what was asked. The message names the cause and the next step. */
public final class SandboxException extends RuntimeException {
    public SandboxException(String message) {
        super(message);
    }

    public SandboxException(String message, Throwable cause) {
        super(message, cause);
    }
}

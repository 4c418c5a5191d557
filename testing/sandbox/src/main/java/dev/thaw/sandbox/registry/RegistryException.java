package dev.thaw.sandbox.registry;

/** A refusal with one of Confluent's error codes, whose first three digits are the HTTP status. */
final class RegistryException extends RuntimeException {
    private final int code;

    RegistryException(int code, String message) {
        super(message);
        this.code = code;
    }

    int code() {
        return code;
    }

    int httpStatus() {
        return code < 1000 ? code : code / 100;
    }
}

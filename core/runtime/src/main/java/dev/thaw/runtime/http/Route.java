package dev.thaw.runtime.http;

/** Answers the requests for one path. */
@FunctionalInterface
public interface Route {
    /** @param query decoded, or empty */
    Reply answer(String query);
}

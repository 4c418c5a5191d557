package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;

/** What a command printed, and its exit code. */
record Result(int code, String out, String err) {
    Result exits(int expected) {
        assertThat(code)
                .as("exit code of a command that printed:%n%s%s", out, err)
                .isEqualTo(expected);
        return this;
    }

    JsonNode json() {
        try {
            return Json.MAPPER.readTree(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    JsonNode table() {
        return json().path("tables").get(0);
    }
}

package dev.thaw.clickhouse;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The version of a server that Thaw can work with. */
public record ServerVersion(String text) {
    private static final int[] OLDEST = {24, 8};
    private static final Duration TO_WAKE = Duration.ofMinutes(3);

    /**
     * The first call to make. It waits for an idle service to wake.
     *
     * @param progress is told once if that takes long
     * @throws ThawException if the server is too old
     */
    public static ServerVersion of(ClickHouse server, Consumer<String> progress) {
        RetryPolicy<String> whileWaking = RetryPolicy.<String>builder()
                .handleIf(ServerErrors::isSilence)
                .withMaxRetries(-1)
                .withMaxDuration(TO_WAKE)
                .onRetry(attempt -> {
                    if (attempt.getAttemptCount() == 1) {
                        progress.accept(
                                "ClickHouse has not answered yet. An idle service takes a while to wake, so Thaw waits up to "
                                        + Formats.duration(TO_WAKE) + ".");
                    }
                })
                .build();
        String text = Failsafe.with(whileWaking)
                .get(() -> server.soon("SELECT version()").asText());
        ServerVersion version = new ServerVersion(text);
        if (version.isBefore(OLDEST)) {
            throw ThawException.misconfigured(
                    "ClickHouse at %s is version %s, and Thaw needs %s.%s or later. Upgrade it."
                            .formatted(server.endpoint(), text, OLDEST[0], OLDEST[1]));
        }
        return version;
    }

    /** Whether a grant can name the tables that begin with a prefix. */
    public boolean hasWildcardGrants() {
        return !isBefore(25, 1);
    }

    private boolean isBefore(int... other) {
        int[] release = Stream.of(text.split("\\.", -1))
                .limit(2)
                .mapToInt(Integer::parseInt)
                .toArray();
        return Arrays.compare(release, other) < 0;
    }
}

package dev.thaw.sandbox.snowflake.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.thaw.sandbox.snowflake.session.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;

/** The text of each statement as a line of JSON, without its bound values. One full file is kept beside the newest. */
final class StatementLog {
    private static final long MAX_BYTES = 32L << 20;

    private final Clock clock = Clock.systemUTC();
    private final Path file;

    StatementLog(Path file) {
        this.file = file;
    }

    synchronized void append(Session session, String sql) {
        String line = ResultJson.object()
                        .put("time", clock.instant().toString())
                        .put("session", session.id())
                        .put("tag", session.parameters().queryTag())
                        .put("sql", sql)
                + "\n";
        try {
            Files.write(file, line.getBytes(UTF_8), CREATE, APPEND);
            if (Files.size(file) > MAX_BYTES) {
                Files.move(file, file.resolveSibling(file.getFileName() + ".1"), REPLACE_EXISTING);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

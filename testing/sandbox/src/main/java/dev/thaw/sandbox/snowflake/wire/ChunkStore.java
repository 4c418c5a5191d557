package dev.thaw.sandbox.snowflake.wire;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4Factory;

/**
 * The chunks of large results, compressed on disk. The protocol lists all chunks before the first is fetched, so a
 * result has to be kept whole. As in Snowflake, a chunk's address is its own secret.
 */
final class ChunkStore {
    private static final Duration KEPT_UNREAD = Duration.ofHours(6);

    /** Snowflake keeps it for hours, which would fill the disk. This is long enough for a reader to start again. */
    private static final Duration KEPT_AFTER_READING = Duration.ofMinutes(10);

    private record Chunk(int size, Instant expiry) {}

    private final Clock clock = Clock.systemUTC();
    private final LZ4Factory lz4 = LZ4Factory.fastestInstance();
    private final Path directory;
    private final Map<String, Chunk> chunks = new ConcurrentHashMap<>();

    ChunkStore(Path directory) throws IOException {
        this.directory = Files.createDirectories(directory);
        try (Stream<Path> leftovers = Files.list(directory)) {
            leftovers.forEach(ChunkStore::delete);
        }
    }

    String add(byte[] bytes) {
        String id = UUID.randomUUID().toString();
        chunks.put(id, new Chunk(bytes.length, clock.instant().plus(KEPT_UNREAD)));
        byte[] compressed = new byte[lz4.fastCompressor().maxCompressedLength(bytes.length)];
        try (OutputStream file = Files.newOutputStream(directory.resolve(id))) {
            file.write(compressed, 0, lz4.fastCompressor().compress(bytes, compressed));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return id;
    }

    Optional<byte[]> read(String id) throws IOException {
        Chunk chunk = chunks.computeIfPresent(
                id, (key, it) -> new Chunk(it.size(), clock.instant().plus(KEPT_AFTER_READING)));
        if (chunk == null) {
            return Optional.empty();
        }
        byte[] bytes = new byte[chunk.size()];
        lz4.safeDecompressor().decompress(Files.readAllBytes(directory.resolve(id)), bytes);
        return Optional.of(bytes);
    }

    void removeExpired() {

        chunks.forEach((id, chunk) -> {
            if (chunk.expiry().isBefore(clock.instant()) && chunks.remove(id, chunk)) {
                delete(directory.resolve(id));
            }
        });
    }

    private static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

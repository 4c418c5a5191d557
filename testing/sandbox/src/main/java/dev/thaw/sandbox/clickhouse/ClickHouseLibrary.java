package dev.thaw.sandbox.clickhouse;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.jna.Platform;
import dev.thaw.sandbox.SandboxException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds libchdb, ClickHouse as a shared library, in the user's cache, and fetches it with npm the first time. */
public final class ClickHouseLibrary {
    private static final Logger LOG = LoggerFactory.getLogger(ClickHouseLibrary.class);
    private static final String VERSION = "26.7.3-stable.1";

    /** On a platform that is missing here, only npm's own check against its registry applies. */
    private static final Map<String, String> SHA_512 = Map.of(
            "linux-x64-gnu",
            "XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw==");

    private ClickHouseLibrary() {}

    // A file lock keeps out other processes only; the monitor keeps out other threads.
    public static synchronized Path locate() {
        String platform = platform();
        Path cache = cacheRoot().resolve("thaw").resolve("chdb-" + VERSION + "-" + platform);
        Path library = cache.resolve("libchdb.so");
        if (Files.exists(library)) {
            return library;
        }
        try (FileChannel lock = FileChannel.open(Files.createDirectories(cache).resolve("lock"), CREATE, WRITE)) {
            lock.lock();
            if (!Files.exists(library)) {
                Path archive = download(platform, cache);
                try {
                    verify(archive, platform);
                    extract(archive, library);
                } finally {
                    Files.deleteIfExists(archive);
                }
            }
            return library;
        } catch (IOException e) {
            throw new SandboxException(
                    "Cannot unpack ClickHouse into " + cache + " (" + e
                            + "). Free 800 MB there, or set XDG_CACHE_HOME.",
                    e);
        }
    }

    private static String platform() {
        if ((Platform.isLinux() || Platform.isMac())
                && Platform.is64Bit()
                && (Platform.isIntel() || Platform.isARM())) {
            String processor = Platform.isARM() ? "arm64" : "x64";
            return Platform.isMac() ? "darwin-" + processor : "linux-" + processor + "-gnu";
        }
        throw new SandboxException("The sandbox needs Linux or macOS on x64 or arm64. On Windows, run it in WSL.");
    }

    private static Path cacheRoot() {
        String configured = System.getenv("XDG_CACHE_HOME");
        return configured == null || configured.isBlank()
                ? Path.of(System.getProperty("user.home"), ".cache")
                : Path.of(configured).toAbsolutePath();
    }

    private static Path download(String platform, Path cache) {
        String name = "@chdb/lib-" + platform + "@" + VERSION;
        Path log = cache.resolve("npm.log");
        LOG.info("Fetching ClickHouse ({}, about 180 MB) into {}. This happens once.", name, cache);
        Process npm;
        try {
            npm = new ProcessBuilder("npm", "pack", name, "--ignore-scripts", "--no-update-notifier")
                    .directory(cache.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new SandboxException("The sandbox needs npm to fetch ClickHouse once. Install Node.js and retry.", e);
        }
        if (npm.onExit().join().exitValue() != 0) {
            throw new SandboxException("npm could not fetch " + name + ". See " + log + ", then retry.");
        }
        return cache.resolve("chdb-lib-" + platform + "-" + VERSION + ".tgz");
    }

    private static void verify(Path archive, String platform) throws IOException {
        String expected = SHA_512.get(platform);
        if (expected == null) {
            LOG.warn("No checksum is pinned for ClickHouse on {}; relying on npm's own check.", platform);
            return;
        }
        try (DigestInputStream in =
                new DigestInputStream(Files.newInputStream(archive), MessageDigest.getInstance("SHA-512"))) {
            in.transferTo(OutputStream.nullOutputStream());
            if (!Base64.getEncoder()
                    .encodeToString(in.getMessageDigest().digest())
                    .equals(expected)) {
                throw new SandboxException("The ClickHouse package that npm fetched has the wrong checksum. "
                        + "Check which registry npm uses, run `npm cache verify`, and retry.");
            }
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void extract(Path archive, Path library) throws IOException {
        try (InputStream file = Files.newInputStream(archive);
                TarArchiveInputStream tar = new TarArchiveInputStream(
                        new BufferedInputStream(new GZIPInputStream(file, 1 << 16), 1 << 20))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                if (entry.getName().startsWith("package/libchdb.")) {
                    Path draft = library.resolveSibling("libchdb.part");
                    Files.copy(tar, draft, REPLACE_EXISTING);
                    Files.move(draft, library, ATOMIC_MOVE);
                    return;
                }
            }
        }
        throw new IOException("the package holds no libchdb");
    }
}

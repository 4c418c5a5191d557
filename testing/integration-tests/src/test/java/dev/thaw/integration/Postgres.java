package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A PostgreSQL server from Debian's package, on loopback and with its data in a temporary directory. */
final class Postgres implements AutoCloseable {
    static final String HOST = "127.0.0.1";
    static final String USER = "postgres";

    /** The server refuses to run as root, so root runs it as the package's own user. */
    private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

    final int port;
    private final Path programs = programs();
    private final Path home = Files.createTempDirectory("thaw-postgres");

    /** Skips the test if PostgreSQL is not installed, unless {@code -Dthaw.postgres.required} is given. */
    Postgres() throws IOException, InterruptedException {
        if (IS_ROOT) {
            Files.setOwner(
                    home, home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER));
        }
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        run("initdb", "--username=" + USER, "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync", "data");
        run(
                "pg_ctl",
                "start",
                "--pgdata=data",
                "--log=server.log",
                "--options=-h " + HOST + " -p " + port + " -k '' -c wal_level=logical -c fsync=off");
    }

    private static Path programs() {
        Optional<Path> found = Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Arrays::stream)
                .map(version -> version.toPath().resolve("bin"))
                .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
                .max(Comparator.naturalOrder());
        if (found.isEmpty()) {
            String reason = "PostgreSQL is not under /usr/lib/postgresql. Install Debian's package postgresql.";
            assertThat(Boolean.getBoolean("thaw.postgres.required")).as(reason).isFalse();
            System.err.println("Skipped: " + reason);
            assumeTrue(false, reason);
        }
        return found.orElseThrow();
    }

    private void run(String program, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                IS_ROOT ? List.of("setpriv", "--reuid=" + USER, "--regid=" + USER, "--clear-groups") : List.of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        Path output = home.resolve(program + ".log");
        Process process = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        assertThat(process.waitFor()).as(Files.readString(output)).isZero();
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:postgresql://" + HOST + ":" + port + "/postgres", USER, "");
    }

    void execute(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    List<List<String>> query(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    @Override
    public void close() throws IOException, InterruptedException {
        run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate");
        try (Stream<Path> files = Files.walk(home)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }
}

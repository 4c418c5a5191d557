package dev.thaw.sandbox.objectstore;

import dev.thaw.sandbox.SandboxException;
import dev.thaw.sandbox.process.ChildMain;
import dev.thaw.sandbox.process.PrivateFiles;
import dev.thaw.sandbox.process.ServiceSettings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** SeaweedFS's S3 server, as a child of this JVM. */
public final class ObjectStoreServer {
    public static final List<String> JVM_OPTIONS = List.of("-Xmx64m", "-XX:TieredStopAtLevel=1");
    public static final String PROGRAM = "program";

    /** The options for the ports that its parts talk over. */
    public static final List<String> PORTS = List.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc");

    /** The shell ends the server once this JVM is gone, however that happens. */
    private static final List<String> TIED_TO_INPUT =
            List.of("/bin/sh", "-c", "\"$@\" >&2 & cat >/dev/null; kill -9 $!", "sh");

    private static final String IDENTITIES = """
        {"identities": [{"name": "thaw", "credentials": [{"accessKey": "%s", "secretKey": "%s"}], "actions": ["Admin"]}]}""";

    private ObjectStoreServer() {}

    public static Optional<Path> find() {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, "weed"))
                .filter(Files::isExecutable)
                .findFirst();
    }

    public static Path locate() {
        return find().orElseThrow(
                        () -> new SandboxException(
                                "The sandbox's S3 server is SeaweedFS, and `weed` is not on the PATH. Install the package seaweedfs from conda-forge."));
    }

    public static void main(String[] args) {
        ChildMain.run(ObjectStoreServer::start);
    }

    private static AutoCloseable start(ServiceSettings settings) throws IOException, InterruptedException {
        Path identities = settings.data().resolve("s3.json");
        PrivateFiles.write(identities, IDENTITIES.formatted(settings.user(), settings.password()));
        List<String> command = new ArrayList<>(TIED_TO_INPUT);
        command.addAll(List.of(
                settings.extra(PROGRAM),
                "server",
                "-dir=" + Files.createDirectories(settings.data().resolve("data")),
                "-ip=" + ServiceSettings.HOST,
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=1024",
                "-volume.max=64",
                "-s3",
                "-s3.port=" + settings.port(),
                "-s3.port.iceberg=0",
                "-s3.config=" + identities));
        PORTS.forEach(option -> command.add("-" + option + "=" + settings.extra(option)));
        Process server = new ProcessBuilder(command)
                .directory(settings.data().toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        ObjectStore store = new ObjectStore(settings.address(), settings.user(), settings.password());
        while (!store.takesFiles()) {
            Thread.sleep(200);
        }
        return () -> {
            server.getOutputStream().close();
            server.waitFor();
        };
    }
}

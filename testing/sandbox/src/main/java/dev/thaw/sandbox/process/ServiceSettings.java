package dev.thaw.sandbox.process;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** What a service needs to know. It travels on the child's standard input, where other users cannot see it. */
public record ServiceSettings(
        Path data, Path logs, int port, String user, String password, Map<String, String> extras) {
    public static final String HOST = "127.0.0.1";
    public static final String KEY_STORE = "keyStore";
    public static final String KEY_STORE_PASSWORD = "keyStorePassword";
    public static final String STRICT = "strict";

    public String address() {
        return HOST + ":" + port;
    }

    public ServiceSettings with(String name, Object value) {
        Map<String, String> more = new HashMap<>(extras);
        more.put(name, value.toString());
        return new ServiceSettings(data, logs, port, user, password, more);
    }

    public boolean has(String name) {
        return extras.containsKey(name);
    }

    public String extra(String name) {
        return Objects.requireNonNull(extras.get(name), name);
    }

    @Override
    public String toString() {
        return address() + " in " + data;
    }

    void writeTo(OutputStream stream) throws IOException {
        DataOutputStream out = new DataOutputStream(stream);
        out.writeUTF(data.toString());
        out.writeUTF(logs.toString());
        out.writeInt(port);
        out.writeUTF(user);
        out.writeUTF(password);
        out.writeInt(extras.size());
        for (Map.Entry<String, String> extra : extras.entrySet()) {
            out.writeUTF(extra.getKey());
            out.writeUTF(extra.getValue());
        }
        out.flush();
    }

    static ServiceSettings readFrom(InputStream stream) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        ServiceSettings settings = new ServiceSettings(
                Path.of(in.readUTF()), Path.of(in.readUTF()), in.readInt(), in.readUTF(), in.readUTF(), Map.of());
        for (int left = in.readInt(); left > 0; left--) {
            settings = settings.with(in.readUTF(), in.readUTF());
        }
        return settings;
    }
}

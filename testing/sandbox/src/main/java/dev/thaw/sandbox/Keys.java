package dev.thaw.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.sandbox.process.PrivateFiles;
import dev.thaw.sandbox.process.ServiceSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.List;

/**
 * The key files of a secured sandbox, made at its first start.
 *
 * @param password that of the key store
 */
record Keys(Path directory, String password) {
    private static final String ALIAS = "sandbox";

    /** The servers' key, with a self-signed certificate for the loopback address. */
    Path keyStore() {
        return directory.resolve("server.p12");
    }

    Path certificate() {
        return directory.resolve("ca.pem");
    }

    Path snowflakePrivateKey() {
        return directory.resolve("snowflake.p8");
    }

    Path snowflakePublicKey() {
        return directory.resolve("snowflake.der");
    }

    /** Snowflake's public key again. Its private one thus also signs OAuth tokens, for Kafka and for Snowflake. */
    Path jwks() {
        return directory.resolve("jwks.json");
    }

    void createIfMissing() {
        try {
            // Written last, so a start that was cut short makes all again.
            if (!Files.exists(snowflakePrivateKey())) {
                createCertificate();
                KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
                generator.initialize(2048);
                KeyPair pair = generator.generateKeyPair();
                Files.write(snowflakePublicKey(), pair.getPublic().getEncoded());
                writePem(snowflakePrivateKey(), "PRIVATE KEY", pair.getPrivate().getEncoded());
            }
            RSAPublicKey key = (RSAPublicKey) KeyFactory.getInstance("RSA")
                    .generatePublic(new X509EncodedKeySpec(Files.readAllBytes(snowflakePublicKey())));
            Base64.Encoder text = Base64.getUrlEncoder().withoutPadding();
            Files.writeString(jwks(), """
                    {"keys": [{"kty": "RSA", "kid": "%s", "n": "%s", "e": "%s"}]}""".formatted(
                            ALIAS,
                            text.encodeToString(key.getModulus().toByteArray()),
                            text.encodeToString(key.getPublicExponent().toByteArray())));
        } catch (IOException | GeneralSecurityException e) {
            throw new SandboxException(
                    "Cannot make keys in " + directory + " (" + e + "). It takes a JDK's keytool.", e);
        }
    }

    /** The JDK has no public API that signs a certificate. */
    private void createCertificate() throws IOException, GeneralSecurityException {
        Files.deleteIfExists(keyStore());
        ProcessBuilder keytool = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        keytool.command()
                .addAll(List.of(
                        "-genkeypair -keyalg EC -validity 3650 -storetype PKCS12 -storepass:env PASSWORD".split(" ")));
        keytool.command()
                .addAll(List.of(
                        "-alias",
                        ALIAS,
                        "-dname",
                        "CN=Thaw sandbox",
                        "-ext",
                        "san=ip:" + ServiceSettings.HOST,
                        "-keystore",
                        keyStore().toString()));
        keytool.environment().put("PASSWORD", password);
        Process process = keytool.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(output.strip());
        }
        KeyStore store = KeyStore.getInstance(keyStore().toFile(), password.toCharArray());
        writePem(certificate(), "CERTIFICATE", store.getCertificate(ALIAS).getEncoded());
    }

    private static void writePem(Path file, String label, byte[] bytes) throws IOException {
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes);
        PrivateFiles.write(file, "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n");
    }
}

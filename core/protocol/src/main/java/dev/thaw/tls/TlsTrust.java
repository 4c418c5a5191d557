package dev.thaw.tls;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.protocol.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManagerFactory;

/** Which servers' certificates are accepted, and what to say of one that is not. */
public final class TlsTrust {
    private TlsTrust() {}

    /** Trusts only the certificates in the PEM file that the variable names. Empty if it is not set. */
    public static Optional<SSLContext> from(Environment environment, String variable) {
        return environment.file(variable).map(file -> {
            try (InputStream in = Files.newInputStream(file)) {
                KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
                store.load(null, null);
                for (Certificate certificate :
                        CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                    store.setCertificateEntry(Integer.toString(store.size()), certificate);
                }
                TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
                trust.init(store);
                SSLContext context = SSLContext.getInstance("TLS");
                context.init(null, trust.getTrustManagers(), null);
                return context;
            } catch (IOException | GeneralSecurityException e) {
                throw ThawException.misconfigured(
                        variable + " must name a file of PEM certificates. Check the file.", e);
            }
        });
    }

    public static boolean isRefused(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(
                        cause -> cause instanceof CertificateException || cause instanceof SSLPeerUnverifiedException);
    }

    public static ThawException refusal(String service, String variable, Throwable failure) {
        return ThawException.misconfigured(
                "The certificate of " + service + " is not trusted ("
                        + Failures.rootMessage(failure)
                        + "). Check the host's name. If it has a private authority, set " + variable
                        + " to its PEM file.",
                failure);
    }
}

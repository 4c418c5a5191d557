package dev.thaw.runtime.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import dev.thaw.model.Secret;
import dev.thaw.runtime.config.Config;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Decides who may see the page and the metrics. */
final class AccessControl {
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");

    private AccessControl() {}

    static Optional<Reply> refusal(Config.Http http, Headers request) {
        Secret token = http.token();
        if (token != null) {
            byte[] given = credential(header(request, "Authorization")).getBytes(UTF_8);
            return MessageDigest.isEqual(given, token.reveal().getBytes(UTF_8))
                    ? Optional.empty()
                    : Optional.of(Reply.text(401, "Give http.token as the password, or as a bearer token.")
                            .with("WWW-Authenticate", "Basic realm=\"Thaw\", charset=\"UTF-8\""));
        }
        // Another site could otherwise point a name of its own at loopback, and read the page through a browser.
        String host = header(request, "Host").replaceFirst(":\\d+$", "").toLowerCase(Locale.ROOT);
        return LOOPBACK.matcher(host).matches() || host.equalsIgnoreCase(http.host())
                ? Optional.empty()
                : Optional.of(Reply.text(403, "Ask for localhost, or set http.token to serve other names."));
    }

    private static String header(Headers request, String name) {
        return requireNonNullElse(request.getFirst(name), "");
    }

    /** A bearer token, or the password of any user. */
    private static String credential(String authorization) {
        String[] parts = authorization.split(" +", 2);
        if (parts.length < 2) {
            return "";
        }
        if (!parts[0].equalsIgnoreCase("Basic")) {
            return parts[0].equalsIgnoreCase("Bearer") ? parts[1] : "";
        }
        try {
            String pair = new String(Base64.getDecoder().decode(parts[1]), UTF_8);
            return pair.substring(pair.indexOf(':') + 1);
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }
}

package dev.thaw.warehouse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a file of SQL into statements. */
public final class Script {
    private static final Pattern TOKEN = Pattern.compile("""
            (?<comment>--[^\\n]*+|//[^\\n]*+|/\\*.*?\\*/|[\\s\uFEFF]++)
            |'(?:[^'\\\\]++|\\\\.)*+' |"[^"]*+" |`[^`]*+` |\\$\\$.*?\\$\\$
            |(?<placeholder>\\$?\\{\\w++(?::[^{}]++)?}) |(?<end>;) |\\w++ |.""", Pattern.COMMENTS | Pattern.DOTALL);

    private Script() {}

    /** Replaces each name in braces, with its type or dollar sign if it has one, outside strings and comments. */
    public static String replacePlaceholders(String sql, UnaryOperator<String> replacement) {
        Matcher token = TOKEN.matcher(sql);
        return token.replaceAll(found -> Matcher.quoteReplacement(
                token.group("placeholder") == null ? found.group() : replacement.apply(found.group())));
    }

    public static List<String> statements(String script) {
        List<String> statements = new ArrayList<>();
        int start = -1;
        int end = -1;
        Matcher token = TOKEN.matcher(script + "\n;");
        while (token.find()) {
            if (token.group("end") != null && start >= 0) {
                statements.add(script.substring(start, end));
                start = -1;
            } else if (token.group("end") == null && token.group("comment") == null) {
                start = start < 0 ? token.start() : start;
                end = token.end();
            }
        }
        return statements;
    }
}

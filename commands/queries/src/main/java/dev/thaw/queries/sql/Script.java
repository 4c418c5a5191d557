package dev.thaw.queries.sql;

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

    /** @param line where it starts in the script, counted from 1 */
    public record Statement(String sql, int line) {}

    private Script() {}

    /** Replaces each name in braces, with its type or dollar sign if it has one, outside strings and comments. */
    public static String replacePlaceholders(String sql, UnaryOperator<String> replacement) {
        Matcher token = TOKEN.matcher(sql);
        return token.replaceAll(found -> Matcher.quoteReplacement(
                token.group("placeholder") == null ? found.group() : replacement.apply(found.group())));
    }

    public static List<String> statements(String script) {
        return statementsWithLines(script).stream().map(Statement::sql).toList();
    }

    public static List<Statement> statementsWithLines(String script) {
        List<Statement> statements = new ArrayList<>();
        int line = 1;
        int counted = 0;
        int start = -1;
        int end = -1;
        Matcher token = TOKEN.matcher(script + "\n;");
        while (token.find()) {
            if (token.group("end") != null && start >= 0) {
                for (; counted < start; counted++) {
                    line += script.charAt(counted) == '\n' ? 1 : 0;
                }
                statements.add(new Statement(script.substring(start, end), line));
                start = -1;
            } else if (token.group("end") == null && token.group("comment") == null) {
                start = start < 0 ? token.start() : start;
                end = token.end();
            }
        }
        return statements;
    }
}

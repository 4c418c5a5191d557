package dev.thaw.sandbox.snowflake.syntax;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Token.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL text into tokens by Snowflake's rules for names, strings and comments. */
final class Lexer {
    private static final Pattern BLANK = Pattern.compile("\\s+|(?:--|//)[^\\n]*|/\\*.*?\\*/", Pattern.DOTALL);
    private static final Pattern WORD = Pattern.compile("[A-Za-z_][A-Za-z0-9_$]*|\\$\\d+");
    private static final Pattern NUMBER = Pattern.compile("(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?");
    private static final Pattern CODE_POINT = Pattern.compile("[0-7]{3}|x\\p{XDigit}{2}|u\\p{XDigit}{4}");
    private static final Set<String> PAIRS = Set.of("::", "||", "<=", ">=", "<>", "!=", "=>", "->");

    private final String text;
    private int position;

    private Lexer(String text) {
        this.text = text;
    }

    static List<Token> tokenize(String text) {
        Lexer lexer = new Lexer(text);
        List<Token> tokens = new ArrayList<>();
        while (lexer.position < text.length()) {
            if (!lexer.skip(BLANK)) {
                tokens.add(lexer.next());
            }
        }
        tokens.add(new Token(Form.END, "<EOF>", text.length(), text.length()));
        return tokens;
    }

    static SnowflakeException syntaxError(String text, int position, String unexpected) {
        String before = text.substring(0, position);
        long line = before.chars().filter(c -> c == '\n').count() + 1;
        int column = position - before.lastIndexOf('\n') - 1;
        return SnowflakeException.compilation(
                "001003",
                "42000",
                "syntax error line " + line + " at position " + column + " unexpected '" + unexpected + "'.");
    }

    private Token next() {
        int start = position;
        char first = text.charAt(start);
        if (first == '\'' || first == '"') {
            String value = quoted(first);
            return new Token(first == '"' ? Form.QUOTED_NAME : Form.STRING, value, start, position);
        }
        if (text.startsWith("$$", start)) {
            int close = text.indexOf("$$", start + 2);
            if (close < 0) {
                throw syntaxError(text, text.length(), "<EOF>");
            }
            position = close + 2;
            return new Token(Form.STRING, text.substring(start + 2, close), start, position);
        }
        if (skip(WORD)) {
            return new Token(Form.WORD, text.substring(start, position).toUpperCase(Locale.ROOT), start, position);
        }
        if (skip(NUMBER)) {
            return new Token(Form.NUMBER, text.substring(start, position), start, position);
        }
        position += start + 2 <= text.length() && PAIRS.contains(text.substring(start, start + 2)) ? 2 : 1;
        return new Token(Form.SYMBOL, text.substring(start, position), start, position);
    }

    private String quoted(char quote) {
        StringBuilder value = new StringBuilder();
        position++;
        while (true) {
            char c = take();
            if (c == '\\' && quote == '\'') {
                value.append(escaped());
            } else if (c != quote) {
                value.append(c);
            } else if (position < text.length() && text.charAt(position) == quote) {
                value.append(take());
            } else {
                return value.toString();
            }
        }
    }

    private char escaped() {
        int start = position;
        if (skip(CODE_POINT)) {
            boolean octal = Character.isDigit(text.charAt(start));
            return (char) Integer.parseInt(text.substring(octal ? start : start + 1, position), octal ? 8 : 16);
        }
        char c = take();
        return switch (c) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case '0' -> '\0';
            default -> c;
        };
    }

    private char take() {
        if (position == text.length()) {
            throw syntaxError(text, position, "<EOF>");
        }
        return text.charAt(position++);
    }

    private boolean skip(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(position, text.length());
        if (!matcher.lookingAt()) {
            return false;
        }
        position = matcher.end();
        return true;
    }
}

package dev.thaw.sandbox.snowflake.syntax;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Token.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The parsers' place in a statement. */
final class Tokens {
    private static final Set<String> RESERVED = Set.of("""
            ALL ALTER AND ANY AS BETWEEN BY CHECK COLUMN CONNECT CREATE CURRENT DELETE DISTINCT DROP ELSE EXCEPT EXISTS
            FOLLOWING FOR FROM GRANT GROUP HAVING ILIKE IN INSERT INTERSECT INTO IS LIKE MINUS NOT NULL OF ON OR ORDER
            QUALIFY REGEXP REVOKE RLIKE ROW ROWS SAMPLE SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER UNION
            UNIQUE UPDATE VALUES WHERE WITH""".split("\\s+"));

    /** Words that may name a column, but that begin the next clause where an alias could stand. */
    private static final Set<String> CLAUSE_STARTS = Set.of(
            "CROSS", "FETCH", "FULL", "INNER", "JOIN", "LEFT", "LIMIT", "NATURAL", "OFFSET", "RIGHT", "USING", "WHEN");

    private final String text;
    private final List<Token> tokens;
    private int index;
    private int binds;

    Tokens(String text) {
        this.text = text;
        this.tokens = Lexer.tokenize(text);
    }

    static boolean isReserved(String word) {
        return RESERVED.contains(word);
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int ahead) {
        return tokens.get(Math.min(index + ahead, tokens.size() - 1));
    }

    Token next() {
        if (at(Form.END)) {
            throw unexpected();
        }
        return tokens.get(index++);
    }

    boolean at(Form form) {
        return peek().form() == form;
    }

    boolean at(String... sequence) {
        for (int i = 0; i < sequence.length; i++) {
            if (!peek(i).is(sequence[i])) {
                return false;
            }
        }
        return true;
    }

    boolean atAny(String... choices) {
        return List.of(choices).stream().anyMatch(peek()::is);
    }

    boolean atEnd() {
        return at(Form.END) || at(";");
    }

    boolean accept(String... sequence) {
        boolean found = at(sequence);
        if (found) {
            index += sequence.length;
        }
        return found;
    }

    boolean acceptAny(String... choices) {
        return atAny(choices) && accept(peek().value());
    }

    void expect(String... sequence) {
        for (String word : sequence) {
            if (!accept(word)) {
                throw unexpected();
            }
        }
    }

    String take(Form form) {
        if (!at(form)) {
            throw unexpected();
        }
        return next().value();
    }

    int integer() {
        if (!peek().value().matches("\\d{1,9}")) {
            throw unexpected();
        }
        return Integer.parseInt(take(Form.NUMBER));
    }

    boolean atIdentifier() {
        return at(Form.QUOTED_NAME) || (at(Form.WORD) && !isReserved(peek().value()));
    }

    boolean atAlias() {
        return at(Form.QUOTED_NAME) || (atIdentifier() && !CLAUSE_STARTS.contains(peek().value()));
    }

    String identifier() {
        if (!atIdentifier()) {
            throw unexpected();
        }
        return next().value();
    }

    Name name() {
        List<String> parts = new ArrayList<>(List.of(identifier()));
        while (at(".") && !peek(1).is("*")) {
            next();
            parts.add(at(".") ? "PUBLIC" : identifier());
        }
        return new Name(parts);
    }

    <T> List<T> list(Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        do {
            elements.add(element.get());
        } while (accept(","));
        return elements;
    }

    <T> T inParentheses(Supplier<T> content) {
        expect("(");
        T value = content.get();
        expect(")");
        return value;
    }

    <T> List<T> listInParentheses(Supplier<T> element) {
        return inParentheses(() -> list(element));
    }

    /** Passes over one token, or over a whole group in parentheses. */
    void skip() {
        if (next().is("(")) {
            while (!accept(")")) {
                skip();
            }
        }
    }

    void skipToEnd() {
        while (!atEnd()) {
            next();
        }
    }

    /** The statement's own text, from the given token to the last one taken. */
    String textFrom(Token first) {
        return text.substring(first.start(), tokens.get(index - 1).end());
    }

    /** Counts a {@code ?} and returns its number, from 0. */
    int nextBind() {
        return binds++;
    }

    int bindCount() {
        return binds;
    }

    SnowflakeException unexpected() {
        Token token = peek();
        return Lexer.syntaxError(
                text, token.start(), at(Form.END) ? token.value() : text.substring(token.start(), token.end()));
    }
}

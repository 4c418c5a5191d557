package dev.thaw.sandbox.snowflake.syntax;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Definition.IfExists;
import dev.thaw.sandbox.snowflake.syntax.Definition.Lifetime;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Token.Form;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@code CREATE}, {@code DROP}, {@code ALTER TAG}, {@code ALTER VIEW}, {@code GRANT} and {@code REVOKE}. */
final class DefinitionParser {

    private final Tokens tokens;
    private final TableParser tables;

    DefinitionParser(Tokens tokens, TableParser tables) {
        this.tokens = tokens;
        this.tables = tables;
    }

    Definition create() {
        tokens.expect("CREATE");
        boolean replace = tokens.accept("OR", "REPLACE");
        boolean alter = !replace && tokens.accept("OR", "ALTER");
        Lifetime lifetime = lifetime();
        Map<String, String> options = new HashMap<>();
        Stream.of("SECURE", "MATERIALIZED", "DYNAMIC", "EXTERNAL", "HYBRID", "ICEBERG")
                .filter(tokens::accept)
                .forEach(word -> options.put(word, "TRUE"));
        ObjectKind kind = objectKind();
        if (alter && (kind != ObjectKind.VIEW || options.containsKey("MATERIALIZED"))) {
            throw SnowflakeException.unsupported("CREATE OR ALTER of anything but a view");
        }
        boolean keep = !replace && !alter && tokens.accept("IF", "NOT", "EXISTS");
        IfExists ifExists = replace ? IfExists.REPLACE : alter ? IfExists.ALTER : keep ? IfExists.KEEP : IfExists.FAIL;
        Name name = tokens.name();
        if (kind == ObjectKind.TABLE) {
            if (options.isEmpty()) {
                return tables.createTable(name, ifExists, lifetime);
            }
            return options.containsKey("DYNAMIC")
                    ? tables.createDynamicTable(name, ifExists, lifetime)
                    : tables.createStoredTable(String.join("", options.keySet()), name, ifExists);
        }
        if (kind == ObjectKind.DATABASE && tokens.accept("FROM", "SHARE")) {
            options.put("SHARE", tokens.name().toString());
        }
        List<String> columns =
                kind == ObjectKind.VIEW && tokens.at("(") ? tokens.listInParentheses(tokens::identifier) : List.of();
        options.putAll(tables.options());
        String body = switch (kind) {
            case DATABASE, SCHEMA, TAG, STAGE -> "";
            case STREAM -> streamSource();
            case VIEW -> renamed(body(), columns);
            default -> body();
        };
        return new Definition.Create(kind, name, ifExists, body, options);
    }

    private String streamSource() {
        tokens.expect("ON", "TABLE");
        Name source = tokens.name();
        tables.options();
        return source.toString();
    }

    /** What follows {@code AS}. That of a procedure is a string. */
    private String body() {
        while (!tokens.accept("AS")) {
            if (!tokens.accept("EXECUTE", "AS")) {
                tokens.skip();
            }
        }
        Token first = tokens.peek();
        tokens.skip();
        tokens.skipToEnd();
        return first.form() == Form.STRING ? first.value() : tokens.textFrom(first);
    }

    private static String renamed(String query, List<String> columns) {
        String names =
                columns.stream().map(column -> Name.of(column).toString()).collect(Collectors.joining(", "));
        return columns.isEmpty() ? query : "SELECT * FROM (" + query + "\n) AS V (" + names + ")";
    }

    Definition alterView() {
        tokens.expect("ALTER", "VIEW");
        Name view = tokens.name();
        if (!tokens.accept("SET", "CHANGE_TRACKING", "=", "TRUE")) {
            throw SnowflakeException.unsupported("ALTER VIEW other than SET CHANGE_TRACKING = TRUE");
        }
        return new Definition.TrackView(view);
    }

    Definition drop() {
        tokens.expect("DROP");
        tokens.acceptAny("DYNAMIC", "MATERIALIZED");
        ObjectKind kind = objectKind();
        boolean ifExists = tokens.accept("IF", "EXISTS");
        Name name = tokens.name();
        tokens.accept("CASCADE");
        return new Definition.Drop(kind, name, ifExists);
    }

    Definition privileges() {
        boolean granted = tokens.next().is("GRANT");
        if (tokens.accept("ROLE")) {
            String lesser = tokens.identifier();
            return new Definition.GrantToRole(granted, Definition.Grant.ofRole(lesser, grantee()));
        }
        if (tokens.accept("APPLY")) {
            String privilege = "APPLY " + objectKind().name().replace('_', ' ');
            tokens.expect("ON", "ACCOUNT");
            return new Definition.GrantToRole(granted, Definition.Grant.onAccount(privilege, grantee()));
        }
        List<String> privileges =
                tokens.list(() -> tokens.accept("CREATE") ? "CREATE " + kindOfObject() : tokens.take(Form.WORD));
        if (privileges.contains("ALL") || privileges.contains("OWNERSHIP")) {
            throw SnowflakeException.unsupported("granting ALL or OWNERSHIP");
        }
        tokens.expect("ON");
        String future = null;
        if (tokens.accept("FUTURE")) {
            future = kindOfObject().replaceFirst("S$", "");
            tokens.expect("IN");
        }
        return new Definition.GrantOn(granted, privileges, kindOfObject(), tokens.name(), future, grantee());
    }

    private String kindOfObject() {
        if (tokens.atAny("DYNAMIC", "MATERIALIZED", "EXTERNAL", "ICEBERG", "PROJECTION")) {
            return tokens.take(Form.WORD) + " " + tokens.take(Form.WORD);
        }
        return tokens.take(Form.WORD);
    }

    private String grantee() {
        if (!tokens.acceptAny("TO", "FROM")) {
            throw tokens.unexpected();
        }
        tokens.accept("ROLE");
        return tokens.identifier();
    }

    Definition alterTag() {
        tokens.expect("ALTER", "TAG");
        Name tag = tokens.name();
        boolean set = tokens.accept("SET");
        if (!set) {
            tokens.expect("UNSET");
        }
        tokens.expect("MASKING", "POLICY");
        Name policy = tokens.name();
        return new Definition.AlterTag(tag, set ? policy : null);
    }

    private Lifetime lifetime() {
        tokens.acceptAny("LOCAL", "GLOBAL");
        if (tokens.acceptAny("TEMPORARY", "TEMP", "VOLATILE")) {
            return Lifetime.TEMPORARY;
        }
        return tokens.accept("TRANSIENT") ? Lifetime.TRANSIENT : Lifetime.PERMANENT;
    }

    private ObjectKind objectKind() {
        for (ObjectKind kind : ObjectKind.values()) {
            if (tokens.accept(kind.name().split("_"))) {
                return kind;
            }
        }
        throw SnowflakeException.unsupported(tokens.next().value());
    }
}

package dev.thaw.sandbox.snowflake.syntax;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Definition.Alteration;
import dev.thaw.sandbox.snowflake.syntax.Definition.ColumnDefinition;
import dev.thaw.sandbox.snowflake.syntax.Definition.IfExists;
import dev.thaw.sandbox.snowflake.syntax.Definition.Lifetime;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Token.Form;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what defines a table: its columns, constraints and options, and {@code ALTER TABLE}. */
record TableParser(Tokens tokens, QueryParser queries) {
    Definition alterTable() {
        tokens.expect("ALTER");
        tokens.accept("DYNAMIC");
        tokens.expect("TABLE");
        boolean ifExists = tokens.accept("IF", "EXISTS");
        Name name = tokens.name();
        if (tokens.accept("SWAP", "WITH")) {
            return new Definition.Swap(name, tokens.name());
        }
        return tokens.accept("REFRESH")
                ? new Definition.Refresh(name)
                : new Definition.AlterTable(name, ifExists, alterations());
    }

    Definition createDynamicTable(Name name, IfExists ifExists, Lifetime lifetime) {
        Map<String, String> options = options();
        if (options.remove("TARGET_LAG") == null || options.remove("WAREHOUSE") == null) {
            throw SnowflakeException.invalidArguments("A dynamic table needs TARGET_LAG and WAREHOUSE.");
        }
        boolean incrementally = !"FULL".equals(options.remove("REFRESH_MODE"));
        options.put("CHANGE_TRACKING", Boolean.toString(incrementally));
        tokens.expect("AS");
        Token first = tokens.peek();
        Query query = queries.query();
        List<Alteration> details = List.of(
                new Definition.SetOptions(options), new Definition.RefreshFrom(tokens.textFrom(first), incrementally));
        return new Definition.CreateTable(name, ifExists, lifetime, List.of(), details, query);
    }

    /** Its rows are kept like any others, so the options that say where are dropped. An external table has no rows. */
    Definition createStoredTable(String kind, Name name, IfExists ifExists) {
        if (kind.equals("EXTERNAL")) {
            tokens.skipToEnd();
            List<ColumnDefinition> value =
                    List.of(new ColumnDefinition("VALUE", Parser.type("VARIANT"), true, null, null));
            return new Definition.CreateTable(
                    name, ifExists, Lifetime.PERMANENT, value, List.of(new Definition.StoreAs(kind)), null);
        }
        Definition.CreateTable table = createTable(name, ifExists, Lifetime.PERMANENT);
        for (Alteration detail : table.details()) {
            if (detail instanceof Definition.SetOptions set) {
                set.options().keySet().removeAll(List.of("CATALOG", "EXTERNAL_VOLUME", "BASE_LOCATION"));
            }
        }
        table.details().add(new Definition.StoreAs(kind));
        return table;
    }

    /** Any number of {@code NAME = value}, and {@code CLUSTER BY} as if it were one. */
    Map<String, String> options() {
        Map<String, String> options = new LinkedHashMap<>();
        while (tokens.peek(1).is("=") || tokens.at("CLUSTER", "BY") || tokens.at("COPY", "GRANTS")) {
            if (tokens.accept("COPY", "GRANTS")) {
                continue;
            } else if (tokens.accept("CLUSTER", "BY")) {
                tokens.accept("LINEAR");
                Token first = tokens.peek();
                tokens.listInParentheses(queries::expression);
                options.put("CLUSTER BY", "LINEAR" + tokens.textFrom(first));
            } else {
                String name = tokens.identifier();
                tokens.expect("=");
                options.put(name, tokens.next().value());
            }
            tokens.accept(",");
        }
        return options;
    }

    Definition.CreateTable createTable(Name name, IfExists ifExists, Lifetime lifetime) {
        List<ColumnDefinition> columns = new ArrayList<>();
        List<Alteration> details = new ArrayList<>(List.of(new Definition.SetOptions(options())));
        if (tokens.accept("(")) {
            do {
                if (atCheck()) {
                    details.add(check());
                    novalidate();
                } else if (atConstraint()) {
                    constraint(details);
                } else {
                    columns.add(column(details));
                }
            } while (tokens.accept(","));
            tokens.expect(")");
        }
        details.add(new Definition.SetOptions(options()));
        Query query = null;
        if (tokens.accept("AS")) {
            query = queries.query();
        } else if (columns.isEmpty()) {
            throw tokens.unexpected();
        }
        return new Definition.CreateTable(name, ifExists, lifetime, columns, details, query);
    }

    private ColumnDefinition column(List<Alteration> details) {
        String name = tokens.identifier();
        DataType type = TypeParser.parse(tokens);
        boolean nullable = true;
        String defaultValue = null;
        String comment = null;
        while (!tokens.atAny(",", ")") && !tokens.atEnd()) {
            if (tokens.accept("NOT", "NULL")) {
                nullable = false;
            } else if (tokens.accept("DEFAULT")) {
                Token first = tokens.peek();
                queries.expression();
                defaultValue = tokens.textFrom(first);
            } else if (tokens.accept("COMMENT")) {
                comment = tokens.take(Form.STRING);
            } else if (atCheck()) {
                details.add(check());
                novalidate();
            } else if (tokens.accept("CONSTRAINT")) {
                tokens.identifier();
            } else if (tokens.atAny("PRIMARY", "UNIQUE")) {
                details.add(new Definition.AddKey(isPrimaryKey(), List.of(name)));
            } else if (tokens.accept("WITH", "MASKING", "POLICY") || tokens.accept("MASKING", "POLICY")) {
                details.add(new Definition.AttachPolicy(ObjectKind.MASKING_POLICY, tokens.name(), name));
            } else if (tokens.accept("REFERENCES")) {
                tokens.name();
                queries.columnList();
            } else if (tokens.accept("COLLATE")) {
                if (!tokens.take(Form.STRING).isEmpty()) {
                    throw SnowflakeException.unsupported("a column with a collation");
                }
            } else if (tokens.acceptAny("AUTOINCREMENT", "IDENTITY")) {
                defaultValue = identity();
            } else if (tokens.at("AS")) {
                throw SnowflakeException.unsupported(
                        "a column with " + tokens.next().value());
            } else {
                tokens.expect("NULL");
            }
        }
        return new ColumnDefinition(name, type, nullable, defaultValue, comment);
    }

    /** As {@code DESCRIBE} shows it. */
    private String identity() {
        List<Integer> steps = List.of(1, 1);
        if (tokens.at("(")) {
            steps = tokens.listInParentheses(tokens::integer);
        } else if (tokens.accept("START")) {
            int start = tokens.integer();
            tokens.expect("INCREMENT");
            steps = List.of(start, tokens.integer());
        }
        String order = tokens.atAny("ORDER", "NOORDER") ? tokens.next().value() : "NOORDER";
        return "IDENTITY START " + steps.get(0) + " INCREMENT " + steps.get(steps.size() - 1) + " " + order;
    }

    private boolean atCheck() {
        return tokens.at("CHECK", "(")
                || (tokens.at("CONSTRAINT") && tokens.peek(2).is("CHECK"));
    }

    private Alteration check() {
        String name = tokens.accept("CONSTRAINT") ? tokens.identifier() : null;
        tokens.expect("CHECK", "(");
        Token first = tokens.peek();
        queries.expression();
        String clause = tokens.textFrom(first);
        tokens.expect(")");
        return new Definition.AddCheck(name, clause);
    }

    /** Reads what may follow a check, and says whether it exempts the rows that exist. */
    private boolean novalidate() {
        tokens.accept("ENABLE", "VALIDATE");
        return tokens.accept("ENABLE", "NOVALIDATE");
    }

    private boolean atConstraint() {
        return tokens.atAny("CONSTRAINT", "UNIQUE") || tokens.at("PRIMARY", "KEY") || tokens.at("FOREIGN", "KEY");
    }

    private void constraint(List<Alteration> details) {
        if (tokens.accept("CONSTRAINT")) {
            tokens.identifier();
        }
        if (tokens.accept("FOREIGN", "KEY")) {
            queries.columnList();
            tokens.expect("REFERENCES");
            tokens.name();
            queries.columnList();
        } else {
            details.add(new Definition.AddKey(isPrimaryKey(), tokens.listInParentheses(tokens::identifier)));
        }
    }

    private boolean isPrimaryKey() {
        if (tokens.accept("UNIQUE")) {
            return false;
        }
        tokens.expect("PRIMARY", "KEY");
        return true;
    }

    private List<Alteration> alterations() {
        if (tokens.accept("SET", "AGGREGATION", "POLICY")) {
            return List.of(new Definition.AttachPolicy(ObjectKind.AGGREGATION_POLICY, tokens.name(), null));
        }
        if (tokens.accept("UNSET", "AGGREGATION", "POLICY")) {
            return List.of(new Definition.DetachPolicy(ObjectKind.AGGREGATION_POLICY, null));
        }
        if (tokens.accept("SET") || tokens.at("CLUSTER")) {
            return List.of(new Definition.SetOptions(options()));
        }
        if (tokens.accept("RENAME", "TO")) {
            return List.of(new Definition.RenameTable(tokens.name()));
        }
        if (tokens.accept("RENAME", "COLUMN")) {
            String from = tokens.identifier();
            tokens.expect("TO");
            return List.of(new Definition.RenameColumn(from, tokens.identifier()));
        }
        if (tokens.accept("ADD")) {
            return additions();
        }
        if (tokens.accept("DROP")) {
            return removals();
        }
        if (tokens.acceptAny("ALTER", "MODIFY")) {
            return tokens.list(this::columnChange);
        }
        throw tokens.unexpected();
    }

    private List<Alteration> additions() {
        if (tokens.accept("ROW", "ACCESS", "POLICY")) {
            Name policy = tokens.name();
            tokens.expect("ON");
            tokens.listInParentheses(tokens::identifier);
            return List.of(new Definition.AttachPolicy(ObjectKind.ROW_ACCESS_POLICY, policy, null));
        }
        List<Alteration> alterations = new ArrayList<>();
        do {
            if (atCheck()) {
                alterations.add(check());
                if (!novalidate()) {
                    throw new SnowflakeException(
                            "000002", "0A000", "ALTER TABLE ADD CHECK is not supported with ENABLE VALIDATE");
                }
            } else if (atConstraint()) {
                constraint(alterations);
            } else {
                tokens.accept("COLUMN");
                boolean ifNotExists = tokens.accept("IF", "NOT", "EXISTS");
                List<Alteration> details = new ArrayList<>();
                alterations.add(new Definition.AddColumn(column(details), ifNotExists));
                alterations.addAll(details);
            }
        } while (tokens.accept(","));
        return alterations;
    }

    private List<Alteration> removals() {
        if (tokens.accept("ROW", "ACCESS", "POLICY") || tokens.accept("ALL", "ROW", "ACCESS", "POLICIES")) {
            tokens.skipToEnd();
            return List.of(new Definition.DetachPolicy(ObjectKind.ROW_ACCESS_POLICY, null));
        }
        if (tokens.accept("CONSTRAINT")) {
            return List.of(new Definition.DropCheck(tokens.identifier()));
        }
        tokens.accept("COLUMN");
        boolean ifExists = tokens.accept("IF", "EXISTS");
        return tokens.list(() -> new Definition.DropColumn(tokens.identifier(), ifExists));
    }

    private Alteration columnChange() {
        tokens.accept("COLUMN");
        String column = tokens.identifier();
        for (String kind : List.of("MASKING", "PROJECTION")) {
            if (tokens.accept("SET", kind, "POLICY")) {
                return new Definition.AttachPolicy(ObjectKind.valueOf(kind + "_POLICY"), tokens.name(), column);
            }
            if (tokens.accept("UNSET", kind, "POLICY")) {
                return new Definition.DetachPolicy(ObjectKind.valueOf(kind + "_POLICY"), column);
            }
        }
        if (tokens.accept("SET", "TAG")) {
            Name tag = tokens.name();
            tokens.expect("=");
            tokens.take(Form.STRING);
            return new Definition.AttachPolicy(ObjectKind.TAG, tag, column);
        }
        if (tokens.accept("UNSET", "TAG")) {
            tokens.name();
            return new Definition.DetachPolicy(ObjectKind.TAG, column);
        }
        if (tokens.accept("DROP", "NOT", "NULL")) {
            return new Definition.AllowNulls(column, true);
        }
        tokens.accept("SET");
        if (tokens.accept("NOT", "NULL")) {
            return new Definition.AllowNulls(column, false);
        }
        tokens.accept("DATA");
        tokens.accept("TYPE");
        return new Definition.RetypeColumn(column, TypeParser.parse(tokens));
    }
}

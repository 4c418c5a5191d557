package dev.thaw.queries.advise;

import static dev.thaw.model.table.Identifiers.resolve;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.SourceName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.ExpressionVisitorAdapter;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.util.TablesNamesFinder;
import org.jspecify.annotations.Nullable;

/** Finds where a query reads a table. It does not follow a filter through a view or into a subquery. */
record QueryParser(SourceName table, List<Column> columns) {

    /** Empty if the query cannot be parsed. */
    Optional<List<Read>> reads(String sql) {
        List<Read> reads = new ArrayList<>();
        Set<PlainSelect> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        TablesNamesFinder<Void> walker = new TablesNamesFinder<>() {
            @Override
            public <S> Void visit(PlainSelect select, S context) {
                if (seen.add(select)) {
                    reads.addAll(reads(select));
                }
                return super.visit(select, context);
            }
        };
        try {
            Statement statement = CCJSqlParserUtil.parse(sql, parser -> parser.withBackslashEscapeCharacter(true));
            if (!(statement instanceof Select)) {
                return Optional.empty();
            }
            walker.getTables(statement);
            return Optional.of(reads);
        } catch (JSQLParserException | UnsupportedOperationException e) {
            return Optional.empty();
        }
    }

    /** The table's columns in an expression such as a clustering key, in order. */
    List<Column> columnsIn(String expression) {
        List<Column> found = new ArrayList<>();
        try {
            CCJSqlParserUtil.parseExpression(expression.isEmpty() ? "NULL" : expression)
                    .accept(new ExpressionVisitorAdapter<Void>() {
                        @Override
                        public <S> Void visit(net.sf.jsqlparser.schema.Column named, S context) {
                            columns.stream()
                                    .filter(column -> matches(named.getColumnName(), column.sourceName()))
                                    .forEach(found::add);
                            return super.visit(named, context);
                        }
                    });
            return found.stream().distinct().toList();
        } catch (JSQLParserException e) {
            return List.of();
        }
    }

    private List<Read> reads(PlainSelect select) {
        List<Join> joins = select.getJoins() == null ? List.of() : select.getJoins();
        List<Read> reads = new ArrayList<>();
        Stream.concat(Stream.ofNullable(select.getFromItem()), joins.stream().map(Join::getFromItem))
                .forEach(item -> {
                    if (item instanceof Table found && isTheTable(found)) {
                        Predicates predicates = new Predicates(
                                found.getAlias() == null
                                        ? table.table()
                                        : resolve(found.getAlias().getName()),
                                columns);
                        Optional.ofNullable(select.getWhere()).ifPresent(predicates::add);
                        for (Join join : joins) {
                            join.getOnExpressions().forEach(predicates::add);
                            join.getUsingColumns().forEach(predicates::joinOn);
                        }
                        reads.add(predicates.read());
                    }
                });
        return reads;
    }

    private boolean isTheTable(Table found) {
        return matches(found.getName(), table.table())
                && matches(found.getSchemaName(), table.schema())
                && matches(found.getDatabaseName(), table.database());
    }

    private static boolean matches(@Nullable String written, String name) {
        return written == null || written.isEmpty() || resolve(written).equals(name);
    }
}

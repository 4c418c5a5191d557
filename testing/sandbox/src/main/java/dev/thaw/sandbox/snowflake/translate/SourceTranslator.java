package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.listing.InformationSchema;
import dev.thaw.sandbox.snowflake.session.Namespace;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Source;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates a {@code FROM} clause. */
final class SourceTranslator {
    private final Context context;
    private final Session session;

    SourceTranslator(Context context) {
        this.context = context;
        this.session = context.session();
    }

    /** The same for a query that has this condition. */
    From translate(Source source, Scope outer, @Nullable Expression where) {
        return source instanceof Source.Table table && isListing(table, outer)
                ? listing(table, where).from(nameOf(source, outer), context.newName())
                : translate(source, outer);
    }

    From translate(Source source, Scope outer) {
        if (source instanceof Source.Join join) {
            return join(join, outer);
        }
        return relation(source, outer).from(nameOf(source, outer), context.newName());
    }

    Relation relation(Source source, Scope outer) {
        if (source instanceof Source.Aliased aliased) {
            return relation(aliased.source(), outer).renamed(aliased.columns());
        }
        if (source instanceof Source.Table table) {
            return isListing(table, outer)
                    ? listing(table, null)
                    : outer.commonTable(table.name()).orElseGet(() -> named(table));
        }
        if (source instanceof Source.Changes changes) {
            return ViewExpansion.view(session, changes.name())
                    .map(view -> new ViewReader(context, view).changes(changes.at(), changes.end()))
                    .orElseGet(
                            () -> new TableReader(context, session.namespace().table(changes.name()))
                                    .changes(changes.at(), changes.end()));
        }
        if (source instanceof Source.Derived derived) {
            return new QueryTranslator(context).translate(derived.query(), outer);
        }
        if (source instanceof Source.Values values) {
            return LiteralRows.values(values, context, outer);
        }
        return new TableFunctions(context, outer).call((Source.Function) source);
    }

    private Name nameOf(Source source, Scope outer) {
        if (source instanceof Source.Aliased aliased) {
            return Name.of(aliased.alias());
        }
        if (source instanceof Source.Table table) {
            return outer.commonTable(table.name()).isPresent() ? table.name() : qualified(table.name());
        }
        return source instanceof Source.Changes changes ? qualified(changes.name()) : Name.of();
    }

    private Name qualified(Name name) {
        return session.namespace().qualify(ObjectKind.TABLE, name);
    }

    private boolean isListing(Source.Table source, Scope outer) {
        return outer.commonTable(source.name()).isEmpty()
                && qualified(source.name()).parent().last().equals(Namespace.INFORMATION_SCHEMA);
    }

    private Relation listing(Source.Table source, @Nullable Expression where) {
        Name name = qualified(source.name());
        session.namespace().requireContainer(name.parent());
        return LiteralRows.of(InformationSchema.view(session, name, where), context);
    }

    private Relation named(Source.Table source) {
        Name name = qualified(source.name());
        return session.namespace()
                .findTable(name)
                .map(table -> new TableReader(context, table).rows(source.at()))
                .or(() ->
                        ViewExpansion.view(session, name).map(view -> new ViewReader(context, view).rows(source.at())))
                .orElseThrow(() -> SnowflakeException.notFound("Object", source.name()));
    }

    private From join(Source.Join join, Scope outer) {
        context.usage().untrackableIf(!join.kind().equals("INNER"), "joins of type " + join.kind());
        From left = translate(join.left(), outer);
        boolean lateral = isLateral(join.right());
        From right = translate(join.right(), lateral ? outer.inner(left.columns()) : outer);

        List<Scope.Column> columns = new ArrayList<>();
        List<Sql> conditions = new ArrayList<>();
        for (String name : join.using()) {
            List<Sql> pair = Stream.of(left, right)
                    .map(side -> Scope.empty().inner(side.columns()).resolve(Name.of(name)))
                    .toList();
            conditions.add(Sql.of(
                    DataType.BOOLEAN, "%s", Sql.join(" = ", context.casts().comparable(pair))));
            List<Sql> unified = context.casts().unify(pair);
            Sql merged = Sql.of(unified.get(0).type(), "coalesce(%s)", Sql.join(", ", unified));
            columns.add(new Scope.Column(Name.of(), name, merged, false));
        }
        Stream.concat(left.columns().stream(), right.columns().stream())
                .map(it -> new Scope.Column(
                        it.table(),
                        it.name(),
                        it.value(),
                        it.merged() || join.using().contains(it.name())))
                .forEach(columns::add);
        conditions.add(new ExpressionTranslator(context, outer.inner(columns)).condition(join.on()));

        String sql = "%s %s JOIN %s%s ON %s"
                .formatted(
                        left.sql(), join.kind(), lateral ? "LATERAL " : "", right.sql(), Sql.join(" AND ", conditions));
        return new From(sql, columns);
    }

    private static boolean isLateral(Source source) {
        if (source instanceof Source.Aliased aliased) {
            return isLateral(aliased.source());
        }
        return source instanceof Source.Function || (source instanceof Source.Derived derived && derived.lateral());
    }
}

package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.storage.TableStore;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Source.Moment;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a table as it is, as it was, or as it changed, within the limits of Time Travel. */
final class TableReader {
    static final List<Field> METADATA = List.of(
            new Field("METADATA$ACTION", DataType.TEXT.withSize(6)),
            new Field("METADATA$ISUPDATE", DataType.BOOLEAN),
            new Field("METADATA$ROW_ID", DataType.TEXT.withSize(40)));

    private final Context context;
    private final Table table;
    private final TableStore store;

    TableReader(Context context, Table table) {
        context.session().privileges().require("SELECT", Securable.of(table));
        context.usage().read(table);
        this.context = context;
        this.table = table;
        this.store = context.session().account().storage().of(table);
    }

    Relation rows(@Nullable Moment at) {
        Moment moment = at == null ? context.moment() : at;
        return moment == null ? current(List.of()) : project(store.rowsAt(time(moment), null), List.of());
    }

    /** The rows that the session sees now, with more of the store's columns after the table's own. */
    Relation current(List<Field> extra) {
        return project(store.rowsAt(context.time(), context.session().transaction()), extra);
    }

    Relation changes(Moment at, @Nullable Moment end) {
        long start = time(at);
        long finish = end == null ? context.time() : time(end);
        Long trackedSince = table.options().trackedSince();
        if (table.refreshed().filter(rule -> !rule.incrementally()).isPresent()) {
            throw SnowflakeException.compilation(
                    "091912", "42601", "Change tracking is not supported on dynamic tables with 'FULL' REFRESH_MODE.");
        }
        if (table.isStored("HYBRID")) {
            throw SnowflakeException.compilation(
                    "091912", "42601", "Change tracking is not supported on hybrid tables.");
        }
        if (trackedSince == null || start < trackedSince) {
            throw untracked(table.name());
        }
        if (finish < start) {
            throw SnowflakeException.invalidArguments("The END of a CHANGES clause is before its AT.");
        }
        if (table.columns().stream().anyMatch(column -> column.type().kind().isGeospatial())) {
            throw SnowflakeException.compilation(
                    "091912", "42601", "The default change information cannot be retrieved for geospatial data.");
        }
        return withTodaysNotNull(new Relation(store.changesBetween(start, finish, table.columns()), fields(METADATA)));
    }

    /** A changed row may be older than its column's {@code NOT NULL}, and then fails the query. */
    private Relation withTodaysNotNull(Relation changes) {
        String alias = context.newName();
        List<Sql> values = changes.values(alias);
        StringBuilder condition = new StringBuilder("true");
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            if (!column.nullable()) {
                condition.append(" AND CASE WHEN %s IS NULL THEN %s ELSE true END"
                        .formatted(values.get(i), Assignments.refusalOfNull(column, DataType.BOOLEAN)));
            }
        }
        return new Relation("SELECT * FROM " + changes.as(alias) + " WHERE " + condition, changes.fields());
    }

    private Relation project(String rows, List<Field> extra) {
        List<String> names =
                new ArrayList<>(table.columns().stream().map(Column::id).toList());
        extra.forEach(field -> names.add(field.name()));
        return new Relation("SELECT " + String.join(", ", names) + " FROM (" + rows + ")", fields(extra));
    }

    private List<Field> fields(List<Field> extra) {
        List<Field> fields = new ArrayList<>();
        table.columns().forEach(column -> fields.add(new Field(column.name(), column.type())));
        fields.addAll(extra);
        return fields;
    }

    static SnowflakeException untracked(Name name) {
        return SnowflakeException.compilation(
                "091930",
                "22000",
                "Change tracking is not enabled or has been missing for the time range requested on table '"
                        + name.last() + "'.");
    }

    static long millis(Context context, Moment moment) {
        if (context.describeOnly()) {
            return context.time();
        }
        Sql value = new ExpressionTranslator(context, Scope.empty()).translate(moment.value());
        return moment.offset()
                ? context.time() + 1000 * context.evaluate(context.casts().arithmetic(value))
                : context.evaluate(Times.whole(context.casts().cast(value, DataType.LTZ), DatePart.MILLISECOND.nanos));
    }

    private long time(Moment moment) {
        long time = millis(context, moment);
        boolean shared = context.session()
                .account()
                .catalog()
                .entry(ObjectKind.DATABASE, table.name().parent().parent())
                .filter(database -> database.has("SHARE"))
                .isPresent();
        if (shared || table.isStored("EXTERNAL")) {
            throw SnowflakeException.compilation("002274", "0A000", "Time travel is not supported on this table.");
        }
        if (context.describeOnly()) {
            return time;
        }
        String name = table.name().last();
        if (time > context.time()) {
            throw new SnowflakeException("000708", "02000", "Future data is not yet available for table " + name + ".");
        }
        if (table.temporary()
                || table.options().retentionDays() == 0
                || time < Math.max(table.createdAt(), table.options().historyStart(context.time()))) {
            throw new SnowflakeException("000707", "02000", """
                    Time travel data is not available for table %s. The requested time is either beyond the allowed \
                    time travel period or before the object creation time.""".formatted(name));
        }
        return time;
    }
}

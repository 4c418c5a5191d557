package dev.thaw.bridge.snapshot;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.type.RowIdType;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.SnowflakeSql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;

/** Reads a part of a result through the driver, and copies its values from Arrow into RowBinary. */
final class ResultRows implements Scans.Rows {

    private final List<Column> columns;
    private final ValueCopier[] copiers;
    private final Snowflake session;
    private final ResultSet result;
    private final BooleanSupplier advance;
    private final Runnable onFailedDownload;

    ResultRows(List<Column> columns, Snowflake session, ResultSet result, Runnable onFailedDownload) {
        this.columns = columns;
        this.copiers = columns.stream().map(ValueCopier::of).toArray(ValueCopier[]::new);
        this.session = session;
        this.result = result;
        this.advance = session.advancer(result);
        this.onFailedDownload = onFailedDownload;
    }

    @Override
    public boolean next() {
        try {
            return advance.getAsBoolean();
        } catch (SnowflakeException e) {
            onFailedDownload.run();
            throw e;
        }
    }

    @Override
    public Row row() {
        try {
            return new Row(SnowflakeSql.values(columns, result));
        } catch (SQLException e) {
            throw SnowflakeException.of(session.url(), e);
        }
    }

    @Override
    public boolean copyTo(RowBinaryWriter out) {
        try {
            for (int i = columns.get(0).sourceType() instanceof RowIdType ? 1 : 0; i < copiers.length; i++) {
                if (!copy(i, out)) {
                    return false;
                }
            }
            return true;
        } catch (SQLException e) {
            throw SnowflakeException.of(session.url(), e);
        }
    }

    private boolean copy(int index, RowBinaryWriter out) throws SQLException {
        Column column = columns.get(index);
        int start = out.size();
        if (column.targetType().nullable()) {
            out.fixed(0, 1);
        }
        if (copiers[index].copy(result, index + 1, out)) {
            return true;
        }
        out.truncate(start);
        Object value = column.lineage().dropped() ? null : SnowflakeSql.value(column.sourceType(), result, index + 1);
        if (!column.fits(value)) {
            return false;
        }
        out.value(column, value);
        return true;
    }

    /** A failure to close changes no outcome, and must not hide the failure that led to it. */
    @Override
    public void close() {
        try {
            result.close();
        } catch (SQLException e) {
            LoggerFactory.getLogger(ResultRows.class).debug("Could not close a part of a result", e);
        }
    }
}

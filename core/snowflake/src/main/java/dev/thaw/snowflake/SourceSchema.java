package dev.thaw.snowflake;

import dev.thaw.model.table.CatalogColumn;
import java.time.Instant;
import java.util.List;

/** What Snowflake lets Thaw know of the DDL that a table or a view has had. */
public interface SourceSchema {
    /** Of one table or view, on Snowflake's clock. */
    record DdlTimes(Instant created, Instant lastDdl) {}

    /** @throws ThawException of the kind MISCONFIGURED if there is no such table */
    SourceFacts facts();

    /** In Snowflake's order. */
    List<CatalogColumn> columns();

    /**
     * A text that differs once its virtual columns are worked out under other session parameters. Empty if it had none at the
     * last {@link #columns}.
     */
    String virtualColumnParameters();

    /** Its own, and for a view those of all that it reads. This wakes the warehouse. */
    List<DdlTimes> ddlTimes();

    /** True only if the column cannot have been added after the time, since rows had values in it by then. It fetches none of them. */
    boolean existedAt(CatalogColumn column, Instant time);

    /**
     * A text that differs after nearly all DDL that changes what a name stands for. It is made of metadata, so that the warehouse
     * can sleep.
     */
    String ddlHint(List<String> skipped);
}

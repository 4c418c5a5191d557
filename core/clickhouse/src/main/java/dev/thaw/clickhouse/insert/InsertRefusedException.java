package dev.thaw.clickhouse.insert;

import dev.thaw.core.ThawException;

/** The server has answered that it ended an insert, so nothing of it is still going on. Some of its rows may have landed. */
public final class InsertRefusedException extends ThawException {

    public InsertRefusedException(ThawException refusal) {
        super(refusal.kind(), refusal.getMessage(), refusal.getCause());
    }
}

package dev.thaw.clickhouse;

import com.clickhouse.client.api.query.QueryResponse;
import dev.thaw.model.Waiting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.slf4j.LoggerFactory;

/** A query's result, fetched a block at a time, so that a server which falls silent halfway holds up no reader for ever. */
final class ResponseBody extends InputStream {
    private static final int BLOCK = 256 << 10;

    private final QueryResponse response;
    private final InputStream source;
    private final QueryWatcher queries;
    private final String queryId;
    private ByteArrayInputStream block;
    private volatile boolean whole;

    /** Fetches the first block, which is all that most results have. The caller watches over that. */
    ResponseBody(QueryResponse response, QueryWatcher queries, String queryId) {
        this.response = response;
        this.source = response.getInputStream();
        this.queries = queries;
        this.queryId = queryId;
        this.block = fetch();
    }

    private ByteArrayInputStream fetch() {
        byte[] bytes = {};
        try {
            bytes = source.readNBytes(BLOCK);
            whole = bytes.length < BLOCK;
            return new ByteArrayInputStream(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (bytes.length < BLOCK) {
                release();
            }
        }
    }

    private ByteArrayInputStream block() {
        if (block.available() == 0 && !whole) {
            block = queries.await(queryId, this::fetch, late -> {});
        }
        return block;
    }

    @Override
    public int read() {
        return block().read();
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        return length == 0 ? 0 : block().read(into, offset, length);
    }

    /** The client reads a response to its end before it closes it, which nobody need wait for. */
    @Override
    public void close() {
        if (!whole) {
            Waiting.daemon("end of query " + queryId).execute(this::release);
        }
    }

    private void release() {
        try {
            response.close();
        } catch (Exception e) {
            LoggerFactory.getLogger(ResponseBody.class).debug("Could not close a response", e);
        }
    }
}

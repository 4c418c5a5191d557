package dev.thaw.sandbox.snowflake.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.execute.Binding;
import dev.thaw.sandbox.snowflake.execute.Executor;
import dev.thaw.sandbox.snowflake.execute.Outcome;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.translate.Relation;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers one query request. */
final class QueryRunner {
    private static final Logger LOG = LoggerFactory.getLogger(QueryRunner.class);
    private static final int MAX_STATEMENT_BYTES = 1 << 20;
    private static final int MAX_INLINE_BYTES = 1 << 19;

    private final BufferAllocator allocator = new RootAllocator();
    private final KeptResults results = new KeptResults();
    private final ChunkStore chunks;
    private final BindStage stage;
    private final StatementLog log;
    private final String chunkUrl;

    QueryRunner(ChunkStore chunks, BindStage stage, StatementLog log, String chunkUrl) {
        this.stage = stage;
        this.chunks = chunks;
        this.log = log;
        this.chunkUrl = chunkUrl;
    }

    ObjectNode run(Session session, JsonNode request, String queryId) {
        try {
            ObjectNode data = stage.answer(session, request.path("sqlText").asText())
                    .orElseGet(() -> execute(session, request, queryId))
                    .put("queryId", queryId)
                    .put("version", 1)
                    .put("finalDatabaseName", session.namespace().database())
                    .put("finalSchemaName", session.namespace().schema())
                    .put("finalRoleName", session.role())
                    .put("finalWarehouseName", session.warehouse());
            return ResultJson.success(ResultJson.withParameters(data, session));
        } catch (SnowflakeException e) {
            return ResultJson.failure(e, queryId);
        } catch (RuntimeException | StackOverflowError e) {
            LOG.error("Statement {} failed", queryId, e);
            return ResultJson.failure(SnowflakeException.internal(e.toString()), queryId);
        }
    }

    private ObjectNode execute(Session session, JsonNode request, String queryId) {
        String sql = request.path("sqlText").asText();
        if (sql.getBytes(UTF_8).length > MAX_STATEMENT_BYTES) {
            throw SnowflakeException.compilation("001003", "54001", "The statement is larger than the limit of 1 MB.");
        }
        boolean describeOnly = request.path("describeOnly").asBoolean();
        if (!describeOnly) {
            log.append(session, sql);
        }
        Optional<ObjectNode> kept = results.answer(sql);
        if (kept.isPresent()) {
            return kept.get();
        }
        Parser.Parsed parsed = Parser.statement(sql);
        Executor executor = new Executor(
                session,
                request.hasNonNull("bindStage")
                        ? stage.take(request.get("bindStage").asText())
                        : bindings(session, request.path("bindings")));
        Outcome outcome = describeOnly
                ? new Outcome.Done(executor.describe(parsed.statement()))
                : executor.execute(parsed.statement());
        ObjectNode data = outcome instanceof Outcome.Done done
                ? ResultJson.inline(done.rows())
                : arrow(session, ((Outcome.ToRun) outcome).query());
        data.put("statementTypeId", ResultJson.statementType(parsed.statement()))
                .put("numberOfBinds", parsed.bindCount())
                .put("arrayBindSupported", Executor.takesArrays(parsed.statement()));
        if (outcome instanceof Outcome.ToRun) {
            results.add(queryId, data);
        }
        return data;
    }

    private ObjectNode arrow(Session session, Relation query) {
        ObjectNode data = ResultJson.columns(query.fields())
                .put("queryResultFormat", "arrow")
                .put("rowsetBase64", "")
                .put("total", 0L);
        ArrayNode list = data.putArray("chunks");
        // Without a header of its own for chunks, the driver would send a decryption key.
        data.putObject("chunkHeaders").put("Accept", "*/*");
        ArrowChunks encoder = new ArrowChunks(allocator, query.fields(), session.parameters());
        session.connection().stream(
                query.sql(),
                allocator,
                batch -> encoder.encode(batch, (bytes, rows) -> {
                    long before = data.path("total").asLong();
                    if (before == 0 && bytes.length <= MAX_INLINE_BYTES) {
                        data.put("rowsetBase64", Base64.getEncoder().encodeToString(bytes));
                    } else {
                        list.addObject()
                                .put("url", chunkUrl + chunks.add(bytes))
                                .put("rowCount", rows)
                                .put("uncompressedSize", bytes.length)
                                .put("compressedSize", bytes.length);
                    }
                    data.put("total", before + rows);
                }));
        return data;
    }

    private static List<Binding> bindings(Session session, JsonNode all) {
        List<Binding> bindings = new ArrayList<>();
        for (int number = 1; all.has(Integer.toString(number)); number++) {
            JsonNode binding = all.path(Integer.toString(number));
            JsonNode value = binding.path("value");
            List<@Nullable String> values = new ArrayList<>();
            for (JsonNode element : value.isArray() ? value : List.of(value)) {
                values.add(element.isNull() || element.isMissingNode() ? null : element.asText());
            }
            bindings.add(new Binding(binding.path("type").asText(), values));
        }
        int threshold = session.parameters().stagedBindsFrom();
        if (threshold > 0
                && all.path("1").path("value").isArray()
                && bindings.size() * bindings.get(0).values().size() >= threshold) {
            // The driver falls back to this in silence, and a test would then pass without the stage.
            throw SnowflakeException.unsupported("a large array bind that the driver could not stage");
        }
        return bindings;
    }
}

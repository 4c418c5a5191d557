package dev.thaw.protocol.ruling;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Version;

/** An entry of the rulings topic. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Ruling.SchemaFound.class, name = "schema-found"),
    @JsonSubTypes.Type(value = Ruling.SchemaMissing.class, name = "schema-missing"),
    @JsonSubTypes.Type(value = Ruling.Refused.class, name = "refused"),
    @JsonSubTypes.Type(value = Ruling.Judged.class, name = "judged")
})
public sealed interface Ruling {

    TargetName target();

    /** @param id the schema's id or GUID */
    record SchemaFound(TargetName target, String id, String schema) implements Ruling {}

    /** The registry kept saying that it has no such schema, after all records before this place were written. */
    record SchemaMissing(TargetName target, String id, Positions before) implements Ruling {}

    /** A constraint in Snowflake refused the live record with this version. */
    record Refused(TargetName target, Version record) implements Ruling {}

    /**
     * The records before this place that do not fit the definition with this number stay dead letters under every later one. It is
     * void if a ruling under a later definition came first.
     */
    record Judged(TargetName target, int definition, Positions before) implements Ruling {}
}

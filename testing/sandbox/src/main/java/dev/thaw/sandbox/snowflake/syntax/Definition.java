package dev.thaw.sandbox.snowflake.syntax;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement that changes the catalogue. */
public sealed interface Definition extends Statement {
    enum ObjectKind {
        DATABASE,
        SCHEMA,
        TABLE,
        VIEW,
        MASKING_POLICY,
        ROW_ACCESS_POLICY,
        PROJECTION_POLICY,
        AGGREGATION_POLICY,
        TAG,
        STREAM,
        TASK,
        PIPE,
        PROCEDURE,
        STAGE
    }

    enum IfExists {
        FAIL,
        REPLACE,
        /** It takes the new definition, and keeps its creation time. */
        ALTER,
        KEEP
    }

    enum Lifetime {
        PERMANENT,
        TRANSIENT,
        TEMPORARY
    }

    /** Anything but a table. The body and the options are those of its entry in the catalogue. */
    record Create(ObjectKind kind, Name name, IfExists ifExists, String body, Map<String, String> options)
            implements Definition {}

    record Swap(Name table, Name other) implements Definition {}

    record Refresh(Name dynamicTable) implements Definition {}

    record TrackView(Name view) implements Definition {}

    record CreateTable(
            Name name,
            IfExists ifExists,
            Lifetime lifetime,
            List<ColumnDefinition> columns,
            List<Alteration> details,
            @Nullable Query query)
            implements Definition {}

    record Drop(ObjectKind kind, Name name, boolean ifExists) implements Definition {}

    record AlterTable(Name name, boolean ifExists, List<Alteration> alterations) implements Definition {}

    /** Sets the masking policy of a tag, or with none unsets it. */
    record AlterTag(Name name, @Nullable Name policy) implements Definition {}

    /** A privilege on the account, or {@code USAGE} of another role. */
    record GrantToRole(boolean granted, Grant grant) implements Definition {}

    /**
     * Privileges on an object.
     *
     * @param kind as it was written, such as {@code DYNAMIC TABLE}
     * @param futureKind null, or that of the objects to come in a database or a schema
     */
    record GrantOn(
            boolean granted,
            List<String> privileges,
            String kind,
            Name name,
            @Nullable String futureKind,
            String role) implements Definition {}

    /**
     * @param on {@code ACCOUNT}, {@code ROLE}, or the kind of an object
     * @param objectId null for the first two
     */
    record Grant(
            String privilege,
            String on,
            String name,
            String role,
            @Nullable String objectId) {
        public static final String FUTURE = "FUTURE ";

        public static Grant onAccount(String privilege, String role) {
            return new Grant(privilege, "ACCOUNT", "SANDBOX", role, null);
        }

        public static Grant ofRole(String granted, String role) {
            return new Grant("USAGE", "ROLE", granted, role, null);
        }

        @JsonIgnore
        public boolean isFuture() {
            return on.startsWith(FUTURE);
        }
    }

    /** A column's keys and policy follow it as {@link Alteration}s. */
    record ColumnDefinition(
            String name,
            DataType type,
            boolean nullable,
            @Nullable String defaultValue,
            @Nullable String comment) {}

    sealed interface Alteration {}

    record SetOptions(Map<String, String> options) implements Alteration {}

    record AddColumn(ColumnDefinition column, boolean ifNotExists) implements Alteration {}

    record DropColumn(String name, boolean ifExists) implements Alteration {}

    record RenameColumn(String from, String to) implements Alteration {}

    record RetypeColumn(String name, DataType type) implements Alteration {}

    record AllowNulls(String column, boolean allowed) implements Alteration {}

    record RefreshFrom(String query, boolean incrementally) implements Alteration {}

    record RenameTable(Name to) implements Alteration {}

    record AddKey(boolean primary, List<String> columns) implements Alteration {}

    record AddCheck(@Nullable String name, String clause) implements Alteration {}

    record DropCheck(String name) implements Alteration {}

    /** Also sets a tag. A row access or an aggregation policy has no column. */
    record AttachPolicy(
            ObjectKind kind, Name policy, @Nullable String column) implements Alteration {}

    record DetachPolicy(ObjectKind kind, @Nullable String column) implements Alteration {}

    /** See {@code Rule.Stored}. */
    record StoreAs(String kind) implements Alteration {}
}

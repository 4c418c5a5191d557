package dev.thaw.protocol.progress;

import dev.thaw.model.table.PolicyRules;
import dev.thaw.model.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the policies on a table in Snowflake. One that hides data from Thaw's role makes both warehouses
 * agree on wrong data, and no comparison can tell.
 *
 * @param role the role that examined the table
 * @param columns how many columns the table had, since a later one may inherit a tag's mask
 * @param policies all that the role found, exempt or not
 * @param foundLater what a lesser role has found since, at its latest look
 */
public record PolicyAudit(
        Outcome outcome, String role, Instant at, int columns, List<Policy> policies, List<Policy> foundLater) {
    public static final ProgressStore.Entry<PolicyAudit> ENTRY =
            new ProgressStore.Entry<>("policies", PolicyAudit.class);

    /** The privileges on the account with which a role sees every policy that could change a result silently. */
    public static final List<String> PRIVILEGES =
            List.of("APPLY MASKING POLICY", "APPLY ROW ACCESS POLICY", "APPLY PROJECTION POLICY");

    private static final Duration KEEPS = Duration.ofDays(1);

    public enum Outcome {
        /** The role had {@link #PRIVILEGES}. */
        SEEN,
        WAIVED,
        UNKNOWN
    }

    /** The kinds that change what a query returns, as Snowflake names them. */
    public enum Kind {
        MASKING_POLICY,
        ROW_ACCESS_POLICY,
        PROJECTION_POLICY,
        AGGREGATION_POLICY
    }

    /** @param name is the name of its kind where the role could not learn its own */
    public record Policy(
            String name,
            Kind kind,
            @Nullable String column,
            @Nullable String tag) {
        /** A table has one row access policy at most, so that kind needs no name. */
        public boolean isAmong(List<Policy> others) {
            return others.stream()
                    .anyMatch(other -> other.kind == kind
                            && (kind == Kind.ROW_ACCESS_POLICY
                                    || (other.name.equals(name) && Objects.equals(other.column, column))));
        }

        public boolean isExempt(PolicyRules rules) {
            return rules.exempt().stream().anyMatch(name::equalsIgnoreCase);
        }

        public String problem() {
            return "The policy " + name + (tag == null ? "" : ", which comes with the tag " + tag + ",")
                    + " may hide data from Thaw's role, and both sides would then agree on wrong data."
                    + " Detach it and run `thaw init`, or exempt the role in it and list it under `exemptPolicies`.";
        }
    }

    /** A lesser role's look adds to what a role that sees every policy has found, and never replaces it. */
    public PolicyAudit after(PolicyAudit earlier) {
        if (outcome == Outcome.SEEN || earlier.outcome != Outcome.SEEN) {
            return this;
        }
        List<Policy> added = policies.stream()
                .filter(policy -> !policy.isAmong(earlier.policies))
                .toList();
        return new PolicyAudit(Outcome.SEEN, earlier.role, earlier.at, earlier.columns, earlier.policies, added);
    }

    /** Why the table must not be copied or cut over, each with its next step. The config counts as it is now. */
    public List<String> problems(PolicyRules rules, Table table) {
        return Stream.concat(
                        unexempted(rules, table).stream().map(Policy::problem).distinct(), doubt(rules, table).stream())
                .toList();
    }

    /** A policy on a skipped column hides nothing that Thaw reads. */
    public List<Policy> unexempted(PolicyRules rules, Table table) {

        return Stream.concat(policies.stream(), foundLater.stream())
                .filter(policy -> !policy.isExempt(rules)
                        && table.skipped().stream().noneMatch(name -> name.equals(policy.column)))
                .toList();
    }

    /** Present if the table must be examined again before a cutover. A tag's mask that was set meanwhile shows to no other role. */
    public Optional<String> staleness(PolicyRules rules, Instant now) {
        if (rules.waived() || outcome != Outcome.SEEN || now.isBefore(at.plus(KEEPS))) {
            return Optional.empty();
        }
        return Optional.of("No role that sees every policy has examined the table since " + at
                + ", and a newer policy could hide data from Thaw's role. Run `thaw init` with the SNOWFLAKE_ROLE "
                + role
                + " again, within a day before the cutover.");
    }

    /** Present while the table may have a policy that nobody has seen. */
    public Optional<String> doubt(PolicyRules rules, Table table) {
        boolean seen = outcome == Outcome.SEEN;
        if (rules.waived() || (seen && columns >= table.columns().size())) {
            return Optional.empty();
        }
        return Optional.of(
                "No role that sees every policy has examined the table" + (seen ? " since it got a column" : "")
                        + ", so Thaw could copy masked values or NULLs and call them equal. Run `thaw init` once with a"
                        + " SNOWFLAKE_ROLE that has " + String.join(", ", PRIVILEGES)
                        + " on the account, and that owns any secure view on the way to the rows. If you know that no policy hides data from Thaw's role, set `policyCheck: waived`.");
    }
}

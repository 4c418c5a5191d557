package dev.thaw.model.table;

import java.util.List;

/**
 * What the config says about the policies on a table in Snowflake.
 *
 * @param waived whether the table may be moved though no role that sees every policy has examined it
 * @param exempt the policies that hide nothing from Thaw's role
 */
public record PolicyRules(boolean waived, List<String> exempt) {}

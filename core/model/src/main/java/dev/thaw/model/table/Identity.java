package dev.thaw.model.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What makes a row the same row in ClickHouse: the values of its sorting key, in that key's order. */
public record Identity(List<@Nullable Object> values) {}

package dev.thaw.queries.csv;

/** How to read a date whose year comes last, such as 3/10/2021. */
public enum DateOrder {
    MONTH_FIRST,
    DAY_FIRST;

    public DateOrder other() {
        return this == MONTH_FIRST ? DAY_FIRST : MONTH_FIRST;
    }
}

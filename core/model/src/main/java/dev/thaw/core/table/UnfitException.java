package dev.thaw.core.table;

import static java.util.Objects.requireNonNull;

/** A record or a value that cannot be stored exactly. The message is the reason. */
public class UnfitException extends IllegalArgumentException {
    /** Another definition of the table might take it, such as one with a wider column. */
    public static final class ForDefinition extends UnfitException {
        public ForDefinition(String reason) {
            super(reason);
        }
    }

    public UnfitException(String reason) {
        super(reason);
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}

package dev.thaw.protocol.progress;

/**
 * What the bridge or a split has shipped.
 *
 * @param end the offset after the last chunk in the backlog
 */
public record BacklogOutput(long rows, long deadLetters, long end) {
    public static final BacklogOutput NONE = new BacklogOutput(0, 0, 0);

    public BacklogOutput plus(BacklogOutput other) {
        return new BacklogOutput(rows + other.rows, deadLetters + other.deadLetters, Math.max(end, other.end));
    }
}

package dev.thaw.sink.clickhouse;

import dev.thaw.protocol.log.LiveRecord;

/** Fills two batches in turn through the {@link Transcoder}, and decodes whatever that passes over. */
final class BatchBuilder implements SinkReader.Visitor {
    private static final int MAX_BYTES = 64 << 20;
    private static final int MIN_BYTES = 1 << 20;

    private final RecordDecoder decoder;
    private final Transcoder transcoder;
    private final int fullRows;
    private final long fullBytes;
    private Batch filling;
    private Batch spare;

    /** @param tables how many there are. Their batches together, two to each, stay within a quarter of the heap */
    BatchBuilder(RecordDecoder decoder, int fullRows, int tables) {
        this.fullRows = fullRows;
        this.decoder = decoder;
        this.transcoder = new Transcoder(decoder.table(), decoder.validator().decoder());
        this.fullBytes =
                Math.max(MIN_BYTES, Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / 8 / tables));
        this.filling = new Batch(decoder.table());
        this.spare = new Batch(decoder.table());
    }

    boolean isFull() {
        return filling.isFull(fullRows, fullBytes);
    }

    /** Starts the next batch. The one that was taken before this one must be out of use. */
    Batch take() {
        Batch full = filling;
        filling = spare;
        filling.clear();
        spare = full;
        return full;
    }

    @Override
    public void live(LiveRecord record) {
        if (decoder.isInSnapshot(record)
                || !decoder.validator().isUncontested(record)
                || !transcoder.copyLive(record, filling.rows())) {
            decoder.into(filling::add, filling::setAside).live(record);
        }
    }

    @Override
    public void chunk(byte[] chunk) {
        decoder.validator()
                .decoder()
                .readChunk(chunk, (in, version) -> transcoder.copyBridged(in, version, filling.rows()), filling::add);
    }
}

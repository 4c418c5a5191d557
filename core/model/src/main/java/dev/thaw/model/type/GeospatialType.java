package dev.thaw.model.type;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * GEOGRAPHY or GEOMETRY. A value is a {@link Binary} of little-endian WKB, since Snowflake rounds the coordinates in its
 * text forms. That of a GEOMETRY is EWKB, which has its SRID.
 */
public record GeospatialType(String kind) implements ColumnType {
    private static final int HAS_Z = 0x8000_0000;
    private static final int HAS_SRID = 0x2000_0000;
    private static final int MAX_DEPTH = 50;

    public boolean isGeography() {
        return kind.equals("GEOGRAPHY");
    }

    @Override
    public @Nullable Object coerce(Object given) {
        return given instanceof byte[] bytes ? Binary.of(bytes) : given instanceof Binary ? given : null;
    }

    @Override
    public Object fromText(String text) {
        return new Binary(text);
    }

    /** Snowflake would fail a whole batch on bytes that are no shape. */
    @Override
    public boolean holds(Object value) {
        ByteBuffer wkb = ByteBuffer.wrap(((Binary) value).bytes()).order(ByteOrder.LITTLE_ENDIAN);
        try {
            return isShape(wkb, 0) && !wkb.hasRemaining();
        } catch (BufferUnderflowException e) {
            return false;
        }
    }

    private boolean isShape(ByteBuffer wkb, int depth) {
        int type = wkb.get() == 1 && depth <= MAX_DEPTH ? wkb.getInt() : 0;
        boolean hasSrid = (type & HAS_SRID) != 0;
        if (hasSrid != (depth == 0 && !isGeography()) || (hasSrid && wkb.getInt() < 0)) {
            return false;
        }
        BooleanSupplier point = () -> isPoint(wkb, (type & HAS_Z) == 0 ? 2 : 3);
        return switch (type & ~(HAS_Z | HAS_SRID)) {
            case 1 -> point.getAsBoolean();
            case 2 -> isListOf(wkb, point);
            case 3 -> isListOf(wkb, () -> isListOf(wkb, point));
            case 4, 5, 6, 7 -> isListOf(wkb, () -> isShape(wkb, depth + 1));
            default -> false;
        };
    }

    private boolean isPoint(ByteBuffer wkb, int dimensions) {
        double[] point = new double[dimensions];
        Arrays.setAll(point, axis -> wkb.getDouble());
        // An empty point has NaN for each coordinate.
        return !isGeography() || !(Math.abs(point[0]) > 180 || Math.abs(point[1]) > 90);
    }

    private static boolean isListOf(ByteBuffer wkb, BooleanSupplier element) {
        int count = wkb.getInt();
        return count >= 0 && IntStream.range(0, count).allMatch(index -> element.getAsBoolean());
    }

    /** A GeoJSON feature has properties beside its shape. */
    @Override
    public boolean canBeInexact() {
        return true;
    }

    @Override
    public boolean comparesAlike() {
        return false;
    }

    @Override
    public String toString() {
        return kind;
    }
}

package dev.thaw.relay.format;

import dev.thaw.model.type.GeospatialType;
import dev.thaw.relay.format.Shapes.Shape;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Reads a shape's well-known binary in any byte order, as ISO or as PostGIS extends it, and writes the form of {@link GeospatialType}. */
final class Wkb {
    private static final int HAS_Z = 0x8000_0000;
    private static final int HAS_SRID = 0x2000_0000;
    private static final int ISO_Z = 1_000;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final int dimensions;

    private Wkb(int dimensions) {
        this.dimensions = dimensions;
    }

    static Shape read(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            Shape shape = read(in, 0);
            if (in.hasRemaining()) {
                throw Shapes.malformed();
            }
            return shape;
        } catch (BufferUnderflowException e) {
            throw Shapes.malformed();
        }
    }

    private static Shape read(ByteBuffer in, int depth) {
        byte order = in.get();
        int flags = in.order(order == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN)
                .getInt();
        int code = flags & ~(HAS_Z | HAS_SRID);
        int type = code % ISO_Z;
        if ((order & ~1) != 0
                || code / ISO_Z > 1
                || type < Shapes.POINT
                || type > Shapes.COLLECTION
                || depth > Shapes.MAX_DEPTH) {
            throw Shapes.malformed();
        }
        int srid = (flags & HAS_SRID) == 0 ? 0 : in.getInt();
        Supplier<List<?>> point = (flags & HAS_Z) != 0 || code > ISO_Z
                ? () -> List.of(in.getDouble(), in.getDouble(), in.getDouble())
                : () -> List.of(in.getDouble(), in.getDouble());
        List<?> parts = switch (type) {
            case Shapes.POINT -> point.get();
            case 2 -> list(in, point);
            case Shapes.POLYGON -> list(in, () -> list(in, point));
            default -> list(in, () -> read(in, depth + 1));
        };
        return new Shape(type, parts, srid);
    }

    private static List<?> list(ByteBuffer in, Supplier<?> element) {
        List<Object> elements = new ArrayList<>();
        for (long left = Integer.toUnsignedLong(in.getInt()); left > 0; left--) {
            elements.add(element.get());
        }
        return elements;
    }

    static byte[] write(Shape shape, GeospatialType column) {
        Wkb wkb = new Wkb(Math.max(2, dimensions(shape.parts())));
        wkb.write(shape, column.isGeography() ? 0 : HAS_SRID);
        return wkb.out.toByteArray();
    }

    /** Those of the first point, or 0 if there is none. */
    private static int dimensions(List<?> parts) {
        for (Object part : parts) {
            int found = part instanceof Number
                    ? parts.size()
                    : dimensions(part instanceof Shape shape ? shape.parts() : Shapes.list(part));
            if (found > 0) {
                return found;
            }
        }
        return 0;
    }

    private void write(Shape shape, int flags) {
        out.write(1);
        writeBytes(shape.type() | flags | (dimensions == 3 ? HAS_Z : 0), Integer.BYTES);
        if (flags == HAS_SRID) {
            writeBytes(shape.srid(), Integer.BYTES);
        }
        if (shape.type() > Shapes.POLYGON) {
            writeBytes(shape.parts().size(), Integer.BYTES);
            shape.parts().forEach(part -> write((Shape) part, 0));
        } else if (shape.type() == Shapes.POINT && shape.parts().isEmpty()) {
            writePoints(Collections.nCopies(dimensions, Double.NaN), 0);
        } else {
            writePoints(shape.parts(), shape.type() - 1);
        }
    }

    /** @param levels of lists around the points */
    private void writePoints(List<?> parts, int levels) {
        if (levels > 0) {
            writeBytes(parts.size(), Integer.BYTES);
            parts.forEach(part -> writePoints(Shapes.list(part), levels - 1));
        } else if (parts.size() == dimensions
                && dimensions <= 3
                && parts.stream().allMatch(Number.class::isInstance)) {
            parts.forEach(part -> writeBytes(Double.doubleToRawLongBits(((Number) part).doubleValue()), Double.BYTES));
        } else {
            throw Shapes.malformed();
        }
    }

    private void writeBytes(long value, int count) {
        for (int i = 0; i < count; i++) {
            out.write((int) (value >>> (i * Byte.SIZE)));
        }
    }
}

package dev.thaw.relay.format;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.Binary;
import dev.thaw.model.type.GeospatialType;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a value for a GEOGRAPHY or a GEOMETRY: WKB, WKT, GeoJSON, or Debezium's object with WKB and an SRID. */
final class Shapes {
    static final int MAX_DEPTH = 50;
    static final int POINT = 1;
    static final int POLYGON = 3;
    static final int MULTIPOINT = 4;
    static final int COLLECTION = 7;

    private static final int WGS84 = 4326;
    private static final List<String> TYPES = List.of(
            "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION");

    /**
     * @param type as WKB numbers it
     * @param parts coordinates nested as in GeoJSON, for a point, a line or a polygon. Otherwise shapes
     * @param srid 0 if it has none
     */
    record Shape(int type, List<?> parts, int srid) {
        /** From coordinates that are nested as in GeoJSON, for any type but a collection. */
        static Shape of(int type, List<?> coordinates) {
            return new Shape(
                    type,
                    type <= POLYGON
                            ? coordinates
                            : coordinates.stream()
                                    .map(part -> of(type - POLYGON, list(part)))
                                    .toList(),
                    0);
        }

        Shape withSrid(int other) {
            return new Shape(type, parts, other);
        }
    }

    private Shapes() {}

    static Object read(Object value, GeospatialType type) {
        if (value instanceof byte[] bytes && type.holds(Binary.of(bytes))) {
            return bytes;
        }
        Shape shape = shape(value);
        if (type.isGeography() && shape.srid != 0 && shape.srid != WGS84) {
            throw new UnfitException("has SRID " + shape.srid + ", and a GEOGRAPHY is in " + WGS84
                    + ". Have the producer transform it, or send it to a GEOMETRY");
        }
        return Wkb.write(shape, type);
    }

    private static Shape shape(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return Wkb.read(bytes);
        } else if (value instanceof JsonTrees.Document document) {
            return shape(JsonTrees.treeOf(document));
        } else if (value instanceof String text) {
            return ofText(text.strip());
        } else if (value instanceof Map<?, ?> fields && fields.get("wkb") != null) {
            Shape shape = shape(Typed.meant(requireNonNull(fields.get("wkb"))));
            return fields.get("srid") instanceof Number srid ? shape.withSrid(srid.intValue()) : shape;
        }
        return ofGeoJson(value, 0).withSrid(WGS84);
    }

    /** WKB starts with a byte of 0 or 1, so its hex and its Base64 cannot be taken for each other. */
    private static Shape ofText(String text) {
        if (text.startsWith("{")) {
            return shape(new JsonTrees.Document(text));
        } else if (text.startsWith("0") && Bytes.isHex(text)) {
            return Wkb.read(Bytes.ofHex(text));
        }
        return text.startsWith("A") && Bytes.isBase64(text) ? Wkb.read(Bytes.ofBase64(text)) : Wkt.read(text);
    }

    private static Shape ofGeoJson(@Nullable Object value, int depth) {
        if (!(value instanceof Map<?, ?> fields) || depth > MAX_DEPTH || fields.get("crs") != null) {
            throw malformed();
        }
        int type = type(String.valueOf(fields.get("type")));
        return type == COLLECTION
                ? new Shape(
                        type,
                        list(fields.get("geometries")).stream()
                                .map(part -> ofGeoJson(part, depth + 1))
                                .toList(),
                        0)
                : Shape.of(type, list(fields.get("coordinates")));
    }

    static int type(String name) {
        int index = TYPES.indexOf(name.toUpperCase(Locale.ROOT));
        if (index < 0) {
            throw malformed();
        }
        return index + 1;
    }

    static List<?> list(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list;
        }
        throw malformed();
    }

    static UnfitException malformed() {
        return new UnfitException(
                "is no shape that Thaw reads. Have the producer send WKB, WKT or a GeoJSON geometry, with no curves, measures or properties");
    }
}

package dev.thaw.sandbox.snowflake.types;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryCollection;
import org.locationtech.jts.geom.Point;
import org.locationtech.jts.geom.Polygon;
import org.locationtech.jts.io.ByteOrderValues;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKBReader;
import org.locationtech.jts.io.WKBWriter;
import org.locationtech.jts.io.WKTReader;

/** A GEOGRAPHY or GEOMETRY is held as hex EWKB. After a space follows the GeoJSON, if that is a feature. */
public final class GeoValues {
    private static final int WGS_84 = 4326;
    private static final Pattern EWKT = Pattern.compile("(?is)(?:SRID=(\\d{1,9});)?(.*)");
    private static final ObjectMapper JSON = new ObjectMapper();

    private GeoValues() {}

    /** Reads WKT, hex WKB, their extended forms, or GeoJSON. Only a GEOMETRY is checked for crossing itself. */
    public static String parse(String given, Kind kind, boolean allowInvalid) {
        String text = given.strip();
        try {
            JsonNode json = text.startsWith("{") ? JSON.readTree(text) : null;
            Geometry shape = text.matches("\\p{XDigit}+")
                    ? new WKBReader().read(WKBReader.hexToBytes(text))
                    : fromText(json == null ? text : wkt(json));
            boolean valid = kind == Kind.GEOMETRY
                    ? allowInvalid || shape.isValid()
                    : (shape.getSRID() == 0 || shape.getSRID() == WGS_84)
                            && Stream.of(shape.getCoordinates())
                                    .allMatch(point -> Math.abs(point.x) <= 180 && Math.abs(point.y) <= 90);
            if (!valid) {
                throw new ParseException("the shape is not valid");
            }
            shape.setSRID(kind == Kind.GEOGRAPHY ? WGS_84 : shape.getSRID());
            boolean feature = json != null && json.path("type").asText().startsWith("Feature");
            return hex(shape, true) + (feature ? " " + JsonValues.parse(text) : "");
        } catch (ParseException | JsonProcessingException | IllegalArgumentException e) {
            throw new SnowflakeException("100205", "P0000", "Error parsing Geo input: " + e.getMessage());
        }
    }

    private static String ewkb(String held) {
        return held.split(" ", 2)[0];
    }

    public static String wkb(String held) {
        return hex(shape(held), false);
    }

    /** In the form in which {@link JsonValues} holds it. */
    public static String geoJson(String held) {
        return held.contains(" ") ? held.split(" ", 2)[1] : geoJson(shape(held));
    }

    private static Geometry fromText(String text) throws ParseException {
        Matcher parts = EWKT.matcher(text);
        Geometry shape = new WKTReader().read(parts.matches() ? parts.group(2) : text);
        shape.setSRID(parts.group(1) == null ? 0 : Integer.parseInt(parts.group(1)));
        return shape;
    }

    private static String wkt(JsonNode json) {
        String type = json.path("type").asText();
        return switch (type) {
            case "Feature" -> wkt(json.path("geometry"));
            case "FeatureCollection", "GeometryCollection" ->
                "GEOMETRYCOLLECTION"
                        + list(
                                json.path(type.startsWith("F") ? "features" : "geometries")
                                        .valueStream()
                                        .map(GeoValues::wkt),
                                "(",
                                ")");
            case "Point" -> "POINT(" + wktCoordinates(json.path("coordinates")) + ")";
            default -> type + wktCoordinates(json.path("coordinates"));
        };
    }

    private static String wktCoordinates(JsonNode nested) {
        return nested.path(0).isNumber()
                ? nested.path(0).asText() + " " + nested.path(1).asText()
                : list(nested.valueStream().map(GeoValues::wktCoordinates), "(", ")");
    }

    private static String geoJson(Geometry shape) {
        String type = ",\"type\":\"" + shape.getGeometryType() + "\"}";
        return shape.getGeometryType().equals("GeometryCollection")
                ? "{\"geometries\":" + list(parts(shape).map(GeoValues::geoJson), "[", "]") + type
                : "{\"coordinates\":" + coordinates(shape) + type;
    }

    private static String coordinates(Geometry shape) {
        if (shape instanceof Polygon polygon) {
            return list(parts(polygon.getBoundary()).map(GeoValues::coordinates), "[", "]");
        } else if (shape instanceof GeometryCollection) {
            return list(parts(shape).map(GeoValues::coordinates), "[", "]");
        }
        Stream<String> points = Stream.of(shape.getCoordinates()).map(GeoValues::point);
        return shape instanceof Point ? points.findAny().orElse("[]") : list(points, "[", "]");
    }

    private static String point(Coordinate point) {
        return String.format(Locale.ROOT, "[%.15e,%.15e]", point.x, point.y);
    }

    private static Stream<Geometry> parts(Geometry shape) {
        return IntStream.range(0, shape.getNumGeometries()).mapToObj(shape::getGeometryN);
    }

    private static String list(Stream<String> items, String open, String close) {
        return items.collect(Collectors.joining(",", open, close));
    }

    private static Geometry shape(String held) {
        try {
            return new WKBReader().read(WKBReader.hexToBytes(ewkb(held)));
        } catch (ParseException e) {
            throw SnowflakeException.internal("A stored shape is damaged: " + e.getMessage());
        }
    }

    private static String hex(Geometry shape, boolean withSrid) {
        return WKBWriter.toHex(new WKBWriter(2, ByteOrderValues.LITTLE_ENDIAN, withSrid).write(shape));
    }
}

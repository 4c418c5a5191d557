package dev.thaw.relay.format;

import dev.thaw.relay.format.Shapes.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a shape's well-known text, with or without an SRID in front. */
final class Wkt {
    private static final Pattern SRID = token("SRID=(\\d{1,9});");
    private static final Pattern TYPE = token("([A-Z]+?)(?: *+Z)?(?![A-Z])");
    private static final Pattern EMPTY = token("EMPTY");
    private static final Pattern NUMBER = token("([+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:E[+-]?\\d++)?)(?![.\\d+-])");
    private static final Pattern OPEN = token("\\(");
    private static final Pattern COMMA = token(",");
    private static final Pattern CLOSE = token("\\)");
    private static final Pattern END = token("\\z");

    private final Matcher matcher;
    private final int length;
    private int at;

    private Wkt(String text) {
        this.matcher = END.matcher(text);
        this.length = text.length();
    }

    private static Pattern token(String pattern) {
        return Pattern.compile("\\s*+" + pattern, Pattern.CASE_INSENSITIVE);
    }

    static Shape read(String text) {
        Wkt wkt = new Wkt(text);
        int srid = wkt.takes(SRID) ? Integer.parseInt(wkt.matcher.group(1)) : 0;
        Shape shape = wkt.shape(0);
        wkt.take(END);
        return shape.withSrid(srid);
    }

    private boolean takes(Pattern token) {
        boolean found = matcher.usePattern(token).region(at, length).lookingAt();
        at = found ? matcher.end() : at;
        return found;
    }

    private void take(Pattern token) {
        if (!takes(token)) {
            throw Shapes.malformed();
        }
    }

    private Shape shape(int depth) {
        take(TYPE);
        int type = Shapes.type(matcher.group(1));
        if (depth > Shapes.MAX_DEPTH) {
            throw Shapes.malformed();
        } else if (takes(EMPTY)) {
            return new Shape(type, List.of(), 0);
        }
        return switch (type) {
            case Shapes.POINT -> Shape.of(type, point());
            case Shapes.MULTIPOINT -> Shape.of(type, list(this::point));
            case Shapes.COLLECTION -> new Shape(type, list(() -> shape(depth + 1)), 0);
            default -> Shape.of(type, points(type <= Shapes.POLYGON ? type - 1 : type - Shapes.POLYGON));
        };
    }

    /** @param levels of parentheses around the points */
    private List<?> points(int levels) {
        return levels == 0 ? point() : list(() -> points(levels - 1));
    }

    private List<?> point() {
        boolean enclosed = takes(OPEN);
        List<Double> coordinates = new ArrayList<>();
        while (takes(NUMBER)) {
            coordinates.add(Double.valueOf(matcher.group(1)));
        }
        if (enclosed) {
            take(CLOSE);
        }
        if (coordinates.isEmpty()) {
            throw Shapes.malformed();
        }
        return coordinates;
    }

    private List<?> list(Supplier<Object> element) {
        take(OPEN);
        List<Object> elements = new ArrayList<>();
        do {
            elements.add(element.get());
        } while (takes(COMMA));
        take(CLOSE);
        return elements;
    }
}

package dev.thaw.model.type;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Identifiers;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An ARRAY, OBJECT or MAP that declares the types of what it holds. A value is a {@link String} of JSON.
 *
 * @param members the element of an array, the fields of an object, or the key and the value of a map
 */
public record StructuredType(String kind, List<Member> members) implements ColumnType {
    private static final Pattern SYNTAX = Pattern.compile("(ARRAY|OBJECT|MAP)\\((.*)\\)");
    private static final Pattern FIELD = Pattern.compile("(\"(?:[^\"]|\"\")++\"|[\\w$]++) (.+?)( NOT NULL)?");
    private static final Pattern ELEMENT = Pattern.compile("()(.+?)( NOT NULL)?");
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    /** @param name as SQL spells it, and empty outside an object. It keeps its case even without quotes */
    public record Member(String name, ColumnType type, boolean nullable) {
        private boolean holds(@Nullable JsonNode value) {
            return value != null && (value.isNull() ? nullable : comesBackTheSame(type, value));
        }

        private String key() {
            return name.startsWith("\"") ? Identifiers.resolve(name) : name;
        }

        @Override
        public String toString() {
            return (name.isEmpty() ? "" : name + " ") + type + (nullable ? "" : " NOT NULL");
        }
    }

    static Optional<ColumnType> parse(String text) {
        Matcher whole = SYNTAX.matcher(text);
        if (!whole.matches()) {
            return Optional.empty();
        }
        String kind = whole.group(1);
        List<Member> members = new ArrayList<>();
        for (String declared : Identifiers.splitList(whole.group(2))) {
            Matcher member = (kind.equals("OBJECT") ? FIELD : ELEMENT).matcher(declared);
            Optional<ColumnType> type = member.matches() ? ColumnType.parse(member.group(2)) : Optional.empty();
            if (type.isEmpty()) {
                return Optional.empty();
            }
            members.add(new Member(member.group(1), type.get(), member.group(3) == null));
        }
        boolean complete = kind.equals("OBJECT") || members.size() == (kind.equals("MAP") ? 2 : 1);
        return complete ? Optional.of(new StructuredType(kind, members)) : Optional.empty();
    }

    @Override
    public @Nullable Object coerce(Object given) {
        if (!(given instanceof String text)) {
            return null;
        }
        String canonical = JsonText.canonical(text);
        try {
            if (!hasShape(JSON.readTree(canonical))) {
                throw new UnfitException("is not what Snowflake would give back for " + this);
            }
        } catch (JsonProcessingException e) {
            throw new UnfitException("is not JSON");
        }
        return canonical;
    }

    private boolean hasShape(JsonNode value) {
        return switch (kind) {
            case "ARRAY" -> value.isArray() && value.valueStream().allMatch(members.get(0)::holds);
            case "MAP" ->
                value.isObject()
                        && value.propertyStream()
                                .allMatch(entry -> isText(members.get(0).type, entry.getKey())
                                        && members.get(1).holds(entry.getValue()));
            default ->
                value.isObject()
                        && value.size() == members.size()
                        && members.stream().allMatch(field -> field.holds(value.get(field.key())));
        };
    }

    /** Snowflake prints a time inside JSON in the account's own format, so no producer can know its text. */
    private static boolean comesBackTheSame(ColumnType type, JsonNode value) {
        if (type instanceof StructuredType structured) {
            return structured.hasShape(value);
        } else if (type instanceof NumberType) {
            return value.isNumber() && type.holds(requireNonNull(type.coerce(value.decimalValue())));
        } else if (type instanceof FloatType) {
            String printed = String.format(Locale.ROOT, "%.15e", value.doubleValue());
            return value.isNumber() && new BigDecimal(printed).compareTo(value.decimalValue()) == 0;
        } else if (type instanceof BooleanType) {
            return value.isBoolean();
        } else if (type instanceof JsonType) {
            return type.coerce(value.toString()) != null;
        }
        boolean hasOneText = type instanceof VarcharType || type instanceof DateType || type instanceof UuidType;
        return hasOneText && value.isTextual() && isText(type, value.asText());
    }

    private static boolean isText(ColumnType type, String text) {
        Object value = type instanceof UuidType ? requireNonNull(type.coerce(text)) : type.fromText(text);
        return type.holds(value) && Values.text(value).equals(text);
    }

    @Override
    public Object fromText(String text) {
        return text;
    }

    @Override
    public boolean holds(Object value) {
        return Values.isText((String) value, Integer.MAX_VALUE);
    }

    @Override
    public Object normalize(Object value) {
        return JsonText.canonicalIfJson((String) value);
    }

    @Override
    public boolean comparesAlike() {
        return false;
    }

    @Override
    public boolean isJson() {
        return true;
    }

    @Override
    public Stored stored() {
        return new Stored(kind, 0, 0, toString());
    }

    @Override
    public String toString() {
        return members.stream().map(Member::toString).collect(joining(", ", kind + "(", ")"));
    }
}

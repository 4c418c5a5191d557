package dev.thaw.runtime.config;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Secret;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.Encoding;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Teaches Jackson the rules of {@link Settings}. */
final class SettingsModule extends SimpleModule {
    static final String NEEDS_PAIRS = "must hold `key: value` pairs.";
    static final ObjectMapper MAPPER = JsonMapper.builder()
            .addModule(new SettingsModule())
            .enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
            .build();

    private SettingsModule() {
        addDeserializer(String.class, new Scalar<>(text -> text));
        addDeserializer(boolean.class, new Scalar<>(Scalar::flag));
        addDeserializer(Duration.class, new Scalar<>(Formats::parseDuration));
        addDeserializer(Secret.class, new Scalar<>(Secret::new));
        addDeserializer(SourceName.class, new Scalar<>(SourceName::parse));
        addDeserializer(TargetName.class, new Scalar<>(TargetName::parse));
        addDeserializer(Writers.class, new Scalar<>(Writers::parse));
        addDeserializer(Config.PolicyCheck.class, new Scalar<>(Config.PolicyCheck::parse));
        addDeserializer(TopicConfig.Format.class, new Scalar<>(TopicConfig.Format::parse));
        addDeserializer(Encoding.class, new Scalar<>(Encoding::parse));
        addDeserializer(ZoneId.class, new Scalar<>(TopicConfig::parseTimezone));
        addDeserializer(TopicConfig.Start.class, new StartOfTopic());
        setDeserializerModifier(new BeanDeserializerModifier() {
            @Override
            public JsonDeserializer<?> modifyDeserializer(
                    DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> inner) {
                return bean.isRecordType() && inner instanceof BeanDeserializer ? new Section(inner) : inner;
            }
        });
    }

    /** A word, or a consumer group. */
    private static final class StartOfTopic extends Scalar<TopicConfig.Start> {
        record OfGroup(String group) {}

        StartOfTopic() {
            super(TopicConfig.Start::parse);
        }

        @Override
        public TopicConfig.Start deserialize(JsonParser json, DeserializationContext context) throws IOException {
            return json.isExpectedStartObjectToken()
                    ? new TopicConfig.Start(
                            TopicConfig.From.GROUP,
                            context.readValue(json, OfGroup.class).group())
                    : super.deserialize(json, context);
        }
    }

    /** Checks a record's keys and fills in its defaults. Jackson by itself would call a misspelt key a missing one. */
    private static final class Section extends DelegatingDeserializer {
        Section(JsonDeserializer<?> inner) {
            super(inner);
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> inner) {
            return new Section(inner);
        }

        @Override
        public Object getNullValue(DeserializationContext context) throws JsonMappingException {
            try {
                return context.readTreeAsValue(MAPPER.createObjectNode(), handledType());
            } catch (IOException e) {
                throw JsonMappingException.fromUnexpectedIOE(e);
            }
        }

        @Override
        public Object deserialize(JsonParser json, DeserializationContext context) throws IOException {
            if (!(context.readTree(json) instanceof ObjectNode given)) {
                throw JsonMappingException.from(json, NEEDS_PAIRS);
            }
            Map<String, RecordComponent> known = new LinkedHashMap<>();
            Stream.of(handledType().getRecordComponents())
                    .forEach(setting ->
                            known.put(property(setting, JsonProperty::value).orElse(setting.getName()), setting));
            for (Map.Entry<String, JsonNode> entry : given.properties()) {
                if (!known.containsKey(entry.getKey())) {
                    throw complaint(
                            entry.getKey(), "is not a setting. Known here: " + String.join(", ", known.keySet()) + ".");
                }
            }
            ObjectNode complete = MAPPER.createObjectNode();
            for (Map.Entry<String, RecordComponent> setting : known.entrySet()) {
                String key = setting.getKey();
                JsonNode value = given.hasNonNull(key) ? given.get(key) : absent(key, setting.getValue());
                if (value != null) {
                    complete.set(
                            key, inRange(key, value, setting.getValue().getAnnotation(Settings.Range.class), context));
                }
            }
            try (JsonParser tokens = MAPPER.treeAsTokens(complete)) {
                tokens.nextToken();
                return _delegatee.deserialize(tokens, context);
            }
        }

        private @Nullable JsonNode absent(String key, RecordComponent setting) throws JsonMappingException {
            Optional<String> byDefault = property(setting, JsonProperty::defaultValue);
            Class<?> type = setting.getType();
            if (byDefault.isPresent()) {
                return TextNode.valueOf(byDefault.get());
            } else if (setting.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
                return null;
            } else if (type == List.class) {
                return MAPPER.createArrayNode();
            } else if (type == Map.class || (type.isRecord() && type.getEnclosingClass() != null)) {
                return MAPPER.createObjectNode();
            }
            throw complaint(key, "is missing. Add it.");
        }

        private JsonNode inRange(
                String key, JsonNode value, Settings.@Nullable Range range, DeserializationContext context)
                throws JsonMappingException {
            if (range == null) {
                return value;
            }
            try {
                return Scalar.wholeNumber(new Scalar<>(text -> text).expand(value.asText(), context))
                        .filter(number -> number >= range.min() && number <= range.max())
                        .map(LongNode::valueOf)
                        .orElseThrow(() -> complaint(
                                key, "must be a whole number from " + range.min() + " to " + range.max() + "."));
            } catch (ThawException e) {
                throw complaint(key, e.getMessage());
            }
        }

        private static Optional<String> property(RecordComponent setting, Function<JsonProperty, String> part) {
            return Optional.ofNullable(setting.getAccessor().getAnnotation(JsonProperty.class))
                    .map(part)
                    .filter(text -> !text.isEmpty());
        }

        private JsonMappingException complaint(String key, String text) {
            return JsonMappingException.wrapWithPath(ThawException.misconfigured(text), handledType(), key);
        }
    }
}

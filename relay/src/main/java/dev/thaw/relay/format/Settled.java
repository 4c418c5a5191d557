package dev.thaw.relay.format;

import dev.thaw.model.type.Encoding;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a topic's records have shown that no schema says. It is committed with the relay's offsets, and nothing in it ever changes, so
 * a field is read the same way after a restart. Not safe for several threads.
 */
final class Settled {
    private final Map<String, String> answers;

    Settled(Map<String, String> stored) {
        this.answers = new TreeMap<>(stored);
    }

    /** One thing that records may show about a field. Its name is stored. */
    final class Question {
        private final String name;
        private @Nullable Encoding encoding;

        private Question(String name) {
            this.name = name;
        }

        @Nullable
        Encoding encoding() {
            if (encoding == null && answers.containsKey(name)) {
                encoding = Encoding.parse(answers.getOrDefault(name, ""));
            }
            return encoding;
        }

        void settle(Encoding shown) {
            answers.putIfAbsent(name, shown.toString());
        }

        boolean isSo() {
            return answers.containsKey(name);
        }

        void affirm() {
            answers.put(name, "yes");
        }
    }

    Question about(String field, String aspect) {
        return new Question(aspect + ":" + field.toLowerCase(Locale.ROOT));
    }

    Map<String, String> stored() {
        return new TreeMap<>(answers);
    }
}

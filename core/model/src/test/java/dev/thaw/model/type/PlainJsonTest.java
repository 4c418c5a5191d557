package dev.thaw.model.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlainJsonTest {
    private static final String PLAIN = "{\"a\":[0,-0.5,10.01,true,false,null,[],{}],\"ab\":{\"\":\"x y\"},\"b\":-12}";
    private static final String SIGNS = "{}[]\",:.-019ab e\\é";

    @Test
    void whateverItPassesIsSpeltAsTheParserWouldSpellIt() {
        Random random = new Random(1);
        List<String> passed = Stream.generate(() -> mutated(random))
                .limit(100_000)
                .filter(PlainJsonTest::matches)
                .distinct()
                .toList();

        assertThat(passed)
                .contains(PLAIN)
                .hasSizeGreaterThan(200)
                .allSatisfy(text -> assertThat(JsonText.respell(text)).isEqualTo(text));
    }

    private static boolean matches(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return PlainJson.matches(bytes, 0, bytes.length);
    }

    private static String mutated(Random random) {
        StringBuilder text = new StringBuilder(PLAIN);
        for (int edits = random.nextInt(3); edits >= 0; edits--) {
            int at = random.nextInt(text.length());
            int sign = random.nextInt(SIGNS.length());
            text.replace(at, at + random.nextInt(3), SIGNS.substring(sign, sign + random.nextInt(2)));
        }
        return text.toString();
    }
}

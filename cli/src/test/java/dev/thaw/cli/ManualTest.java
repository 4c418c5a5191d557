package dev.thaw.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whatever points into the manual, or out of it to another file of the project, finds its target. */
class ManualTest {
    private static final Path HOME = Stream.iterate(Path.of("").toAbsolutePath(), Path::getParent)
            .filter(directory -> Files.exists(directory.resolve("CONTRIBUTING.md")))
            .findFirst()
            .orElseThrow();
    private static final Set<String> GENERATED = Set.of(".git", ".idea", "target", "node_modules");
    private static final long LARGEST_SOURCE = 1_000_000;

    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```.*?^```");
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!\\w+:)([^)]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)");
    private static final Pattern NAMED_PAGE = Pattern.compile("\\b(docs/[\\w-]+\\.md(?:#[\\w-]+)?)");

    private record Reference(Path from, Path directory, String target) {
        boolean resolves() {
            String[] parts = target.split("#", 2);
            Path file = parts[0].isEmpty() ? from : directory.resolve(parts[0]);
            return Files.exists(file) && (parts.length == 1 || anchors(file).contains(parts[1]));
        }

        @Override
        public String toString() {
            return HOME.relativize(from) + " -> " + target;
        }
    }

    @Test
    void everyRelativeLinkAndAnchorResolves() {
        assertAllResolve(files(HOME)
                .filter(file -> file.toString().endsWith(".md"))
                .flatMap(page ->
                        find(RELATIVE_LINK, prose(page)).map(link -> new Reference(page, page.getParent(), link))));
    }

    @Test
    void everyPageThatAnyFileNamesExists() {
        assertAllResolve(files(HOME)
                .flatMap(file -> find(NAMED_PAGE, read(file)).map(page -> new Reference(file, HOME, page))));
    }

    @Test
    void theReadmeLinksToEveryPage() {
        assertThat(files(HOME.resolve("docs"))
                        .filter(file -> file.toString().endsWith(".md"))
                        .map(page -> "docs/" + page.getFileName()))
                .isNotEmpty()
                .isSubsetOf(find(RELATIVE_LINK, read(HOME.resolve("README.md"))).toList());
    }

    private static void assertAllResolve(Stream<Reference> references) {
        assertThat(references)
                .isNotEmpty()
                .filteredOn(reference -> !reference.resolves())
                .isEmpty();
    }

    /** As GitHub makes them from the headings. */
    private static List<String> anchors(Path page) {
        return find(HEADING, prose(page))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\d_ -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static String prose(Path page) {
        return CODE_BLOCK.matcher(read(page)).replaceAll("");
    }

    private static Stream<String> find(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(found -> found.group(1));
    }

    private static Stream<Path> files(Path path) {
        if (!Files.isDirectory(path)) {
            return Stream.of(path)
                    .filter(file -> Files.isRegularFile(file) && file.toFile().length() <= LARGEST_SOURCE);
        }
        try (Stream<Path> children = Files.list(path)) {
            return children.filter(child -> !isGenerated(child)).toList().stream()
                    .flatMap(ManualTest::files);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A package may have such a name too. */
    private static boolean isGenerated(Path path) {
        return GENERATED.contains(path.getFileName().toString())
                && !HOME.relativize(path).toString().contains("/src/");
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package dev.thaw.sandbox.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.sandbox.process.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Every version of every subject, in one file. A schema has the same id under all of its subjects. */
final class SchemaStore {
    record Version(
            String subject,
            int version,
            int id,
            String guid,
            String schema,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            List<Reference> references) {}

    /** Another subject's version, which defines the type with this name. */
    record Reference(String name, String subject, int version) {}

    /** Goes before the name of a subject that is softly deleted. */
    private static final String DELETED = "\0";

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file;
    private List<Version> versions;

    SchemaStore(Path file) throws IOException {
        this.file = file;
        this.versions = Files.exists(file) ? List.of(JSON.readValue(file.toFile(), Version[].class)) : List.of();
    }

    synchronized Version register(String subject, String text, List<Reference> references, Compatibility rule)
            throws IOException {
        String schema = canonical(text, references);
        Optional<Version> known =
                first(it -> it.subject().equals(subject) && it.schema().equals(schema));
        if (known.isPresent()) {
            return known.get();
        }
        rule.require(
                parse(text, references),
                versions.stream()
                        .filter(it -> it.subject().equals(subject))
                        .map(it -> parse(it.schema(), Objects.requireNonNullElse(it.references(), List.of())))
                        .toList());
        int id = first(it -> it.schema().equals(schema))
                .map(Version::id)
                .orElse(versions.stream().mapToInt(Version::id).max().orElse(0) + 1);
        int number = (int) versions.stream()
                        .filter(it -> it.subject().equals(subject))
                        .count()
                + 1;
        Version added = new Version(
                subject,
                number,
                id,
                UUID.nameUUIDFromBytes(schema.getBytes(UTF_8)).toString(),
                schema,
                references);
        List<Version> all = new ArrayList<>(versions);
        all.add(added);
        save(all);
        return added;
    }

    /** A soft delete keeps the schemas known by their ids. A permanent one has to follow it. */
    synchronized List<Integer> delete(String subject, boolean permanent) throws IOException {
        String hidden = DELETED + subject;
        List<Integer> numbers = versionsOf(permanent ? hidden : subject).stream()
                .map(Version::version)
                .toList();
        save(versions.stream()
                .filter(it -> !(permanent && it.subject().equals(hidden)))
                .map(it -> !permanent && it.subject().equals(subject)
                        ? new Version(hidden, it.version(), it.id(), it.guid(), it.schema(), it.references())
                        : it)
                .toList());
        return numbers;
    }

    private void save(List<Version> all) throws IOException {
        PrivateFiles.write(file, JSON.writeValueAsString(all));
        versions = all;
    }

    Version lookUp(String subject, String text, List<Reference> references) {
        String schema = canonical(text, references);
        return versionsOf(subject).stream()
                .filter(it -> it.schema().equals(schema))
                .findFirst()
                .orElseThrow(SchemaStore::schemaNotFound);
    }

    Version withId(String id) {
        return first(it -> Integer.toString(it.id()).equals(id)).orElseThrow(SchemaStore::schemaNotFound);
    }

    Version withGuid(String guid) {
        return first(it -> it.guid().equals(guid)).orElseThrow(SchemaStore::schemaNotFound);
    }

    Version version(String subject, String number) {
        List<Version> all = versionsOf(subject);
        if (number.equals("latest") || number.equals("-1")) {
            return all.get(all.size() - 1);
        }
        return all.stream()
                .filter(it -> Integer.toString(it.version()).equals(number))
                .findFirst()
                .orElseThrow(() -> new RegistryException(40402, "Version " + number + " not found."));
    }

    synchronized List<Version> versionsOf(String subject) {
        List<Version> found =
                versions.stream().filter(it -> it.subject().equals(subject)).toList();
        if (found.isEmpty()) {
            throw new RegistryException(40401, "Subject '" + subject + "' not found.");
        }
        return found;
    }

    synchronized List<String> subjects(boolean withDeleted) {
        return versions.stream()
                .map(Version::subject)
                .filter(name -> withDeleted || !name.startsWith(DELETED))
                .map(name -> name.replace(DELETED, ""))
                .distinct()
                .sorted()
                .toList();
    }

    private synchronized Optional<Version> first(Predicate<Version> test) {
        return versions.stream().filter(test).findFirst();
    }

    private void define(List<Reference> references, Schema.Parser parser) {
        for (Reference reference : references) {
            if (!parser.getTypes().containsKey(reference.name())) {
                Version referred = version(reference.subject(), Integer.toString(reference.version()));
                define(Objects.requireNonNullElse(referred.references(), List.of()), parser);
                parser.parse(referred.schema());
            }
        }
    }

    /** A type that is referred to stays a name, as in Confluent's registry. */
    private String canonical(String text, List<Reference> references) {
        Schema schema = parse(text, references);
        return references.isEmpty() ? schema.toString() : text;
    }

    private Schema parse(String text, List<Reference> references) {
        try {
            Schema.Parser parser = new Schema.Parser();
            define(references, parser);
            return parser.parse(text);
        } catch (RuntimeException e) {
            throw new RegistryException(42201, "Invalid schema: " + e.getMessage());
        }
    }

    private static RegistryException schemaNotFound() {
        return new RegistryException(40403, "Schema not found");
    }
}

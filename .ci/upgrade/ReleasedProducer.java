import dev.thaw.producer.TableProducer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * An application that uses only what the library of 0.1.0 documented, and so compiles against any release's jars. It upserts,
 * updates and deletes until a file appears, and then prints the topic that it ended on for each table.
 *
 * <p>It appends each acknowledged write to a list, as table, id, account and note, or as table and id for a delete.
 */
public final class ReleasedProducer {
    private static final String MIGRATION = "upgrade";
    private static final List<String> TABLES = List.of("backfilling", "dual", "sorted");
    private static final Instant EPOCH = Instant.parse("2024-01-01T00:00:00Z");

    /** The ids below the first are each kept for one mistake, so that no later write hides what became of it. */
    private static final int FIRST_ID = 10;

    private static final int LAST_ID = 200;
    private static final long RESORTED_ID = 1;

    private record Key(String table, long id) {}

    private final Path writes;
    private final Map<String, TableProducer> producers = new TreeMap<>();
    private final Map<Key, Long> accounts = new HashMap<>();
    private final Random random = new Random();

    private ReleasedProducer(Path writes) throws IOException {
        this.writes = writes;
        for (String line : Files.readAllLines(writes)) {
            String[] cells = line.split("\t");
            accounts.put(new Key(cells[0], Long.parseLong(cells[1])), cells.length > 2 ? Long.valueOf(cells[2]) : null);
        }
        TABLES.forEach(table -> producers.put(table, TableProducer.open(MIGRATION, "default." + table)));
    }

    /** Takes the list of writes, the file that stops it, and optionally {@code --resort}. */
    public static void main(String[] arguments) throws Exception {
        ReleasedProducer application = new ReleasedProducer(Path.of(arguments[0]));
        try {
            boolean resorts = List.of(arguments).contains("--resort");
            while (!Files.exists(Path.of(arguments[1]))) {
                for (String table : TABLES) {
                    application.write(table);
                }
                if (resorts && application.producers.get("sorted").topic().endsWith(".main")) {
                    application.upsertWithAnotherSortingValue();
                    resorts = false;
                }
                Thread.sleep(500);
            }
            application.producers.values().forEach(producer -> System.out.println(producer.topic()));
        } finally {
            application.producers.values().forEach(TableProducer::close);
        }
    }

    private void write(String table) throws IOException {
        TableProducer producer = producers.get(table);
        Key key = new Key(table, random.nextInt(FIRST_ID, LAST_ID + 1));
        Long before = accounts.get(key);
        String note = "note " + random.nextInt(1_000_000);
        int choice = random.nextInt(4);
        if (before != null && choice == 0) {
            producer.delete(row(key, before, note)).join();
            accounts.remove(key);
            Files.writeString(writes, table + "\t" + key.id + "\n", StandardOpenOption.APPEND);
        } else if (before != null && choice == 1) {
            producer.update(row(key, before, note), row(key, before + 1, note)).join();
            record(key, before + 1, note);
        } else {
            long account = before == null ? random.nextInt(10) : before;
            producer.upsert(row(key, account, note)).join();
            record(key, account, note);
        }
    }

    /** After a cutover, release 0.1.0 keeps the key's old row beside the new one. */
    private void upsertWithAnotherSortingValue() throws IOException {
        Key key = new Key("sorted", RESORTED_ID);
        long account = accounts.get(key) + 1;
        producers.get(key.table).upsert(row(key, account, "resorted")).join();
        record(key, account, "resorted");
    }

    private static Map<String, Object> row(Key key, long account, String note) {
        return Map.of("ID", key.id, "ACCOUNT", account, "PLACED", EPOCH.plusSeconds(key.id), "NOTE", note);
    }

    private void record(Key key, long account, String note) throws IOException {
        accounts.put(key, account);
        Files.writeString(
                writes, key.table + "\t" + key.id + "\t" + account + "\t" + note + "\n", StandardOpenOption.APPEND);
    }
}

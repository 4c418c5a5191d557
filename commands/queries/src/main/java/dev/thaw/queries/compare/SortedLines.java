package dev.thaw.queries.compare;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import dev.thaw.core.ThawException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Sorts any number of lines in bounded memory. What does not fit waits in temporary files that only the user can read. */
final class SortedLines implements AutoCloseable {
    private static final int BYTES_PER_STRING = 48;

    private final long budget;
    private final List<String> held = new ArrayList<>();
    private final List<Path> files = new ArrayList<>();
    private final List<Stream<String>> readers = new ArrayList<>();
    private long bytes;

    SortedLines(long budget) {
        this.budget = budget;
    }

    void add(String line) {
        held.add(line);
        bytes += BYTES_PER_STRING + 2L * line.length();
        if (bytes > budget) {
            spill();
        }
    }

    private void spill() {
        Collections.sort(held);
        try {
            Path file = Files.createTempFile("thaw-compare", null);
            // The rows are the user's data, and must not outlast a Ctrl-C.
            file.toFile().deleteOnExit();
            files.add(file);
            Files.write(file, held);
        } catch (IOException e) {
            throw ThawException.unavailable("Cannot write a temporary file (" + e.getMessage()
                    + "). Free some space, or name another directory with THAW_OPTS=-Djava.io.tmpdir=DIR.");
        }
        held.clear();
        bytes = 0;
    }

    /** Call it once, after the last line. */
    PeekingIterator<String> read() {
        Collections.sort(held);
        List<Iterator<String>> runs = new ArrayList<>(List.of(held.iterator()));
        for (Path file : files) {
            try {
                @SuppressWarnings("StreamResourceLeak") // Closed with this object.
                Stream<String> lines = Files.lines(file);
                readers.add(lines);
                runs.add(lines.iterator());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return Iterators.peekingIterator(Iterators.mergeSorted(runs, Comparator.naturalOrder()));
    }

    @Override
    public void close() {
        readers.forEach(Stream::close);
        files.forEach(file -> file.toFile().delete());
    }
}

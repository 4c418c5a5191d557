package dev.thaw.queries.csv;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.CharBuffer;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where the header of a CSV file is, and what separates its cells.
 *
 * @param padded whether a space follows each separator of the header, so that the spaces around a cell are no part of it
 * @param linesRead how many lines are above the header
 */
public record CsvLayout(char separator, boolean padded, int linesRead) {
    private static final Pattern DECLARED = Pattern.compile("(?i)\"?sep=([^\"])\"?[,;\\h]*");
    private static final Pattern BLANK = Pattern.compile("[,;|\\s]*");
    private static final Pattern NUMBER_OR_TIME = Pattern.compile("\\h*+[+-]?\\d[\\d\\h.,:/-]*+");
    private static final List<Character> USUAL = List.of(',', ';', '\t', '|');
    private static final int SEARCHED_CHARACTERS = 1 << 20;
    private static final int SEARCHED_LINES = 30;

    /**
     * Takes for the header the first line with the most known columns. Its separator is the one that gives it those,
     * unless a first line such as {@code sep=;} names one.
     *
     * @param text at its start. It is left at the header, after any byte order mark and title
     */
    public static CsvLayout read(BufferedReader text, Predicate<String> isColumn) throws IOException {
        text.mark(1);
        if (text.read() != '\uFEFF') {
            text.reset();
        }
        CsvLayout layout = of(peek(text), isColumn);
        for (int i = 0; i < layout.linesRead; i++) {
            text.readLine();
        }
        return layout;
    }

    private static List<String> peek(BufferedReader text) throws IOException {
        text.mark(SEARCHED_CHARACTERS + 1);
        CharBuffer start = CharBuffer.allocate(SEARCHED_CHARACTERS);
        int read = 0;
        while (start.hasRemaining() && read >= 0) {
            read = text.read(start);
        }
        text.reset();
        return start.flip().toString().lines().limit(SEARCHED_LINES).toList();
    }

    private static CsvLayout of(List<String> lines, Predicate<String> isColumn) {
        Matcher declared = DECLARED.matcher(lines.isEmpty() ? "" : lines.get(0));
        List<Character> separators =
                declared.matches() ? List.of(declared.group(1).charAt(0)) : USUAL;
        int top = declared.matches() ? 1 : 0;
        while (top < lines.size() && BLANK.matcher(lines.get(top)).matches()) {
            top++;
        }
        CsvLayout best = new CsvLayout(separators.get(0), false, top);
        long most = 0;
        for (int line = top; line < lines.size(); line++) {
            for (char separator : separators) {
                String header = lines.get(line);
                long known = cells(header, separator).filter(isColumn).count();
                if (known > most && areTitles(lines.subList(top, line), header, separator)) {
                    best = new CsvLayout(separator, isPadded(header, separator), line);
                    most = known;
                }
            }
        }
        return best;
    }

    /** A line that is mostly numbers and times may be a row, as in a file that was sorted whole, and must not be skipped. */
    private static boolean areTitles(List<String> above, String header, char separator) {
        long width = cells(header, separator).count();
        return above.stream()
                .mapToLong(line -> cells(line, separator)
                        .filter(NUMBER_OR_TIME.asMatchPredicate())
                        .count())
                .allMatch(values -> values * 2 <= width);
    }

    private static Stream<String> cells(String line, char separator) {
        return Stream.of(line.replace("\"", "").split(Pattern.quote(String.valueOf(separator)), -1));
    }

    private static boolean isPadded(String header, char separator) {
        return header.contains(separator + " ")
                && header.replace(separator + " ", "").indexOf(separator) < 0;
    }
}

package dev.thaw.queries.csv;

import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the numbers of one file, in which decimals follow either a point or a comma, and never both. */
public final class DecimalMark {
    private static final String BOTH = "the file has both decimal points and decimal commas";
    private static final Pattern BARE = Pattern.compile("-?[\\d.,]*+");
    private static final Pattern ACCOUNTANTS_MINUS = Pattern.compile("\\((.+)\\)|(.+)-");
    private static final Pattern CURRENCY = Pattern.compile("(?<=^|^[+-])\\p{Sc}\\h?|\\h?\\p{Sc}$");
    private static final Pattern GROUPED_BY_SPACES = Pattern.compile("[+-]?[1-9]\\d{0,2}([\\h'’]\\d{3})++([.,]\\d++)?");
    private static final Pattern EITHER = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");
    private static final Pattern GROUPED_BY_COMMAS = Pattern.compile("[+-]?[1-9]\\d{0,2}(,\\d{3})++(\\.\\d++)?");
    private static final Pattern GROUPED_BY_POINTS = Pattern.compile("[+-]?[1-9]\\d{0,2}(\\.\\d{3})++(,\\d++)?");
    private static final Pattern DECIMAL_COMMA = Pattern.compile("[+-]?\\d++,\\d++([eE][+-]?\\d++)?");

    private final Numbers file;
    private boolean surveyed;
    private boolean sawPoint;
    private boolean sawComma;
    private boolean sawGroupsByPoints;

    /** A file's numbers as they are written. */
    public interface Numbers {
        void forEach(Consumer<String> visitor);
    }

    /** @param file is read through at most once, and only for a number such as 1,200, which the others have to settle */
    public DecimalMark(Numbers file) {
        this.file = file;
    }

    /**
     * Rewrites a number with a decimal point and no separators. What is no number stays no number.
     *
     * @throws AmbiguousException if it can be read in two ways
     */
    public String plain(String written) {
        String number = bare(written);
        String plain = isDoubtful(number) ? doubtful(number) : evident(number);
        if (sawPoint && sawComma) {
            throw new AmbiguousException(BOTH);
        }
        return plain;
    }

    /** Without what a report adds for the eye: a currency's sign, spaces between thousands, and other signs for minus. */
    private static String bare(String written) {
        if (BARE.matcher(written).matches()) {
            return written;
        }
        Matcher negative = ACCOUNTANTS_MINUS.matcher(written);
        String signed = negative.matches() ? negative.replaceFirst("-$1$2") : written.replace('\u2212', '-');
        String number = CURRENCY.matcher(signed).replaceFirst("");
        return GROUPED_BY_SPACES.matcher(number).matches() ? number.replaceAll("[\\h'’]", "") : number;
    }

    private static boolean isDoubtful(String number) {
        return EITHER.matcher(number).matches();
    }

    /** 1.200 is a plain number as it stands, so it takes a file that groups by points to make it more. */
    private String doubtful(String number) {
        if (!surveyed) {
            surveyed = true;
            file.forEach(written -> {
                String other = bare(written);
                if (!isDoubtful(other)) {
                    evident(other);
                }
            });
        }
        if (number.indexOf('.') >= 0) {
            if (sawComma && !sawGroupsByPoints) {
                throw new AmbiguousException(BOTH);
            }
            return sawGroupsByPoints ? number.replace(".", "") : number;
        } else if (!sawPoint && !sawComma) {
            throw new AmbiguousException("the comma may mark thousands or decimals");
        }
        return number.replace(",", sawComma ? "." : "");
    }

    /** Also notes what the number shows about the file. */
    private String evident(String number) {
        int point = number.indexOf('.');
        if (number.indexOf(',') < 0 && point == number.lastIndexOf('.')) {
            sawPoint |= point >= 0;
        } else if (GROUPED_BY_COMMAS.matcher(number).matches()) {
            sawPoint = true;
            return number.replace(",", "");
        } else if (GROUPED_BY_POINTS.matcher(number).matches()) {
            sawComma = true;
            sawGroupsByPoints = true;
            return number.replace(".", "").replace(',', '.');
        } else if (DECIMAL_COMMA.matcher(number).matches()) {
            sawComma = true;
            return number.replace(',', '.');
        }
        return number;
    }

    /** Its message says why. */
    public static final class AmbiguousException extends RuntimeException {
        private AmbiguousException(String why) {
            super(why);
        }
    }
}

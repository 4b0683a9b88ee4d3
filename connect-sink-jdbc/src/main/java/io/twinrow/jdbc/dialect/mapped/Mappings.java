package io.twinrow.jdbc.dialect.mapped;

import static java.util.Objects.requireNonNullElse;

import io.twinrow.common.value.NumberText;
import io.twinrow.common.value.PaddedText;
import io.twinrow.jdbc.dialect.mapped.Mapping.Syntax;
import io.twinrow.jdbc.schema.Capacity;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.Types;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The kinds of column that most databases have. Dates and times travel as text, since drivers pass them through a calendar and a zone. */
public final class Mappings {
    private static final String HEX = "\\x";
    private static final String UTC = "+00";
    private static final Pattern TIME = Pattern.compile("(-?\\d{2,3}:\\d\\d:\\d\\d)(\\.\\d+)?");
    private static final Pattern MOMENT =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d:\\d\\d)(\\.\\d+)?(?:\\+00)?)?");

    private Mappings() {}

    /** The server checks its range. A boolean counts as 0 or 1, here and in a decimal. */
    public static Mapping whole(String sqlType) {
        return digits(sqlType, Capacity.decimal(20, 0), 0);
    }

    /** For a server whose own check of the range would cost the transaction. */
    public static Mapping whole(String sqlType, long least, long most) {
        return whole(sqlType).within(held -> {
            var number = new BigInteger(held);
            return number.bitLength() > 63 || number.longValue() < least || number.longValue() > most
                    ? "is not between " + least + " and " + most
                    : null;
        });
    }

    /** Of 16, 32 or 64 bits. */
    public static Mapping integer(int bits) {
        return whole(
                bits == 16 ? "smallint" : bits == 32 ? "integer" : "bigint", -1L << (bits - 1), ~(-1L << (bits - 1)));
    }

    public static Mapping decimal(int precision, int scale) {
        return digits("numeric(" + precision + ',' + scale + ')', Capacity.decimal(precision, scale), scale);
    }

    public static Mapping digits(String sqlType, Capacity capacity, int scale) {
        return number(sqlType, capacity, number -> number.setScale(Math.max(0, scale)));
    }

    /** The last argument gives a number that fits the scale that the column keeps it with. */
    public static Mapping number(String sqlType, Capacity capacity, UnaryOperator<BigDecimal> stored) {
        Mapping.Form form = text -> {
            BigDecimal number = finite(bitAsNumber(text));
            UnfitException.check(capacity, bitAsNumber(text));
            return stored.apply(number).toPlainString();
        };
        Mapping.Reader reader = (row, index) -> {
            BigDecimal number = row.getBigDecimal(index);
            return number == null ? null : number.toPlainString();
        };
        return new Mapping(sqlType, Types.DECIMAL, form, BigDecimal::new, reader, Syntax.PLAIN);
    }

    public static Mapping bool() {
        Mapping.Form form = text -> switch (bitAsNumber(text)) {
            case "1" -> "t";
            case "0" -> "f";
            default -> throw new UnfitException("is no boolean");
        };
        Mapping.Reader reader = (row, index) -> {
            boolean value = row.getBoolean(index);
            return row.wasNull() ? null : value ? "t" : "f";
        };
        return new Mapping("boolean", Types.BOOLEAN, form, "t"::equals, reader, Syntax.PLAIN);
    }

    /** A small integer that stands for a boolean, and can hold other numbers too. */
    public static Mapping flag() {
        Mapping number = whole("boolean");
        Mapping.Form form = text -> {
            String held = number.held(text);
            return held.equals("1") ? "t" : held.equals("0") ? "f" : held;
        };
        return new Mapping(
                "boolean",
                Types.DECIMAL,
                form,
                held -> number.parameter(bitAsNumber(held)),
                number.reader(),
                Syntax.PLAIN);
    }

    /** It travels as a double, and takes no negative zero. */
    public static Mapping floating(boolean single, boolean onlyFinite) {
        return signedFloating(single, onlyFinite).within(held -> held.equals("-0") ? "is a negative zero" : null);
    }

    public static Mapping signedFloating(boolean single, boolean onlyFinite) {
        Function<String, Object> value = text -> single ? (double) Float.parseFloat(text) : Double.parseDouble(text);
        DoubleFunction<String> spell =
                number -> single ? NumberText.ofFloat((float) number) : NumberText.ofDouble(number);
        Mapping.Form form = text -> {
            if (!onlyFinite && text.matches("NaN|-?Infinity")) {
                return text;
            }
            finite(text);
            String held = spell.apply((Double) value.apply(text));
            if (!held.equals(text)) {
                UnfitException.check(Capacity.floating(single), text);
            }
            return held;
        };
        Mapping.Reader reader = (row, index) -> {
            double number = row.getDouble(index);
            return row.wasNull() ? null : spell.apply(number);
        };
        return new Mapping(single ? "real" : "double precision", Types.DOUBLE, form, value, reader, Syntax.PLAIN);
    }

    public static Mapping text(String sqlType) {
        return new Mapping(sqlType, Types.VARCHAR, text -> text, text -> text, ResultSet::getString, Syntax.PLAIN);
    }

    public static Mapping varying(int length) {
        return text("character varying(" + length + ')').within(Capacity.characters(length));
    }

    /** CHAR, whose trailing spaces mean nothing. PostgreSQL prints them. */
    public static Mapping padded(int length) {
        Mapping.Form form = text -> {
            UnfitException.check(Capacity.characters(length), text);
            return text + " ".repeat(length - text.codePointCount(0, text.length()));
        };
        Mapping.Reader reader = (row, index) -> {
            String text = row.getString(index);
            return text == null ? null : PaddedText.unpadded(text);
        };
        return new Mapping("character(" + length + ')', Types.CHAR, form, PaddedText::unpadded, reader, Syntax.PLAIN);
    }

    public static Mapping bytes(long fewest, long most) {
        Mapping.Form form = text -> {
            if (!text.startsWith(HEX)
                    || text.length() % 2 != 0
                    || !text.chars().skip(HEX.length()).allMatch(HexFormat::isHexDigit)) {
                throw new UnfitException("is not bytes");
            }
            int length = (text.length() - HEX.length()) / 2;
            if (length < fewest || length > most) {
                throw new UnfitException((fewest == most ? "is not exactly " : "is longer than ") + most + " bytes");
            }
            return text.toLowerCase(Locale.ROOT);
        };
        Mapping.Reader reader = (row, index) -> {
            byte[] bytes = row.getBytes(index);
            return bytes == null ? null : HEX + HexFormat.of().formatHex(bytes);
        };
        return new Mapping(
                "bytea", Types.VARBINARY, form, held -> HexFormat.of().parseHex(hexOf(held)), reader, Syntax.PLAIN);
    }

    public static Mapping date() {
        Mapping moment = moment(6, false);
        return temporal(
                "date",
                text -> {
                    String held = moment.held(text);
                    UnfitException.check(Capacity.dateOnly(), held);
                    return held.substring(0, held.indexOf(' '));
                },
                text -> text);
    }

    public static Mapping time(int digits) {
        return temporal(
                withDigits("time", digits, false),
                text -> {
                    Matcher parts = TIME.matcher(text);
                    if (!parts.matches()) {
                        throw new UnfitException("is no time without a zone");
                    }
                    return parts.group(1) + fraction(parts.group(2), digits);
                },
                text -> text);
    }

    /** PostgreSQL's 24:00:00 is refused. */
    public static Mapping timeOfDay(int digits) {
        return time(digits).within(held -> held.matches("([01]\\d|2[0-3]):.*") ? null : "is no time of day");
    }

    /** It is bound and read without a zone, in UTC. */
    public static Mapping moment(int digits, boolean zoned) {
        return temporal(
                withDigits("timestamp", digits, zoned),
                text -> {
                    Matcher parts = MOMENT.matcher(text);
                    if (!parts.matches()) {
                        throw new UnfitException("is no date in the years 1 to 9999");
                    }
                    return parts.group(1)
                            + ' '
                            + requireNonNullElse(parts.group(2), "00:00:00")
                            + fraction(parts.group(3), digits)
                            + (zoned ? UTC : "");
                },
                held -> zoned ? held.substring(0, held.length() - UTC.length()) : held);
    }

    /** A type with no text of its own, such as a geometry. It can only be NULL. */
    public static Mapping unknown(String type) {
        Mapping.Form form = text -> {
            throw new UnfitException("is not NULL, and Twinrow cannot write the type " + type);
        };
        return new Mapping(type, Types.OTHER, form, text -> text, ResultSet::getString, Syntax.PLAIN).large(null);
    }

    public static String hexOf(String heldBytes) {
        return heldBytes.substring(HEX.length());
    }

    private static Mapping temporal(String sqlType, Mapping.Form form, Function<String, Object> parameter) {
        return new Mapping(sqlType, Mapping.AS_TEXT, form, parameter, ResultSet::getString, Syntax.PLAIN);
    }

    private static String bitAsNumber(String text) {
        return text.equals("t") ? "1" : text.equals("f") ? "0" : text;
    }

    private static BigDecimal finite(String text) throws UnfitException {
        try {
            return new BigDecimal(text);
        } catch (NumberFormatException e) {
            throw new UnfitException("is no finite number");
        }
    }

    private static String fraction(@Nullable String fraction, int digits) throws UnfitException {
        if (fraction == null) {
            return "";
        }
        UnfitException.check(Capacity.secondDigits(digits), fraction);
        int end = fraction.length();
        while (fraction.charAt(end - 1) == '0') {
            end--;
        }
        return end == 1 ? "" : fraction.substring(0, end);
    }

    private static String withDigits(String name, int digits, boolean zoned) {
        return name + (digits == 6 ? "" : "(" + digits + ')') + (zoned ? " with" : " without") + " time zone";
    }
}

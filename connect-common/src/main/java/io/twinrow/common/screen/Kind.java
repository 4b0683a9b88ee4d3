package io.twinrow.common.screen;

import io.twinrow.common.table.Column;
import io.twinrow.common.table.SqlType;
import io.twinrow.common.value.PaddedText;
import io.twinrow.common.value.TimeText;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.function.ToIntFunction;

/** How the canonical texts of a type compare with a constant. */
enum Kind {
    NUMBER("a number"),
    BOOLEAN("TRUE or FALSE"),
    DATE("a date such as '2026-01-31'"),
    TIMESTAMP("a time such as '2026-01-31 08:00:00', with no zone"),
    ZONED_TIMESTAMP("a time with its zone, such as '2026-01-31 08:00:00+00'"),
    UUID("a UUID in quotes, with its hyphens"),
    TEXT("text in single quotes"),
    PADDED_TEXT("text in single quotes"),
    /** Equal values may print differently, or the constant would have to be rounded. */
    OTHER("");

    private static final String UTC = "+00";

    /** The constants that it takes, in words. */
    final String takes;

    Kind(String takes) {
        this.takes = takes;
    }

    /** A type that has a schema in its name is the user's own, such as an enum. */
    static Kind of(Column column) {
        SqlType type = SqlType.parse(column.sqlType());
        return type.array()
                ? OTHER
                : switch (type.name()) {
                    case "smallint", "integer", "bigint", "numeric" -> NUMBER;
                    case "boolean" -> BOOLEAN;
                    case "date" -> DATE;
                    case "timestamp without time zone" -> TIMESTAMP;
                    case "timestamp with time zone" -> ZONED_TIMESTAMP;
                    case "uuid" -> UUID;
                    case "text", "character varying" -> TEXT;
                    case "character", "bpchar" -> PADDED_TEXT;
                    default -> type.name().contains(".") && !type.name().endsWith(".citext") ? TEXT : OTHER;
                };
    }

    /** The order of text belongs to a collation, which only the database has. */
    boolean isOrdered() {
        return !isText() && this != OTHER;
    }

    boolean isText() {
        return this == TEXT || this == PADDED_TEXT;
    }

    /** Compares values with the constant. It throws {@link IllegalArgumentException} if that is none of this kind. */
    ToIntFunction<String> comparingWith(Condition.Constant constant) {
        String text = constant.text();
        require(constant.quoted() || this == NUMBER || this == BOOLEAN);
        try {
            return switch (this) {
                case NUMBER -> withNumber(new BigDecimal(text));
                case BOOLEAN -> withText(matching(text, "(?i)true|false").substring(0, 1));
                case DATE -> withTime(TimeText.ofDate(LocalDate.parse(text)));
                case TIMESTAMP -> withTime(TimeText.ofTimestamp(LocalDateTime.parse(iso(text))));
                case ZONED_TIMESTAMP ->
                    withTime(TimeText.ofTimestamp(OffsetDateTime.parse(iso(text))
                            .withOffsetSameInstant(ZoneOffset.UTC)
                            .toLocalDateTime()));
                case UUID -> withText(matching(text, "\\p{XDigit}{8}(-\\p{XDigit}{4}){4}\\p{XDigit}{8}"));
                case TEXT -> withText(text);
                case PADDED_TEXT -> withPadded(PaddedText.unpadded(text));
                case OTHER -> throw new IllegalArgumentException();
            };
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static ToIntFunction<String> withText(String constant) {
        return value -> value.compareTo(constant);
    }

    private static ToIntFunction<String> withPadded(String constant) {
        return value -> PaddedText.unpadded(value).compareTo(constant);
    }

    /** As in PostgreSQL, NaN is above every number. */
    private static ToIntFunction<String> withNumber(BigDecimal constant) {
        return value -> switch (value) {
            case "NaN", "Infinity" -> 1;
            case "-Infinity" -> -1;
            default -> new BigDecimal(value).compareTo(constant);
        };
    }

    /** From the year 1 to 9999, times sort as their texts do. */
    private static ToIntFunction<String> withTime(String constant) {
        require(constant.matches("\\d{4}-[\\d: .-]*"));
        return value -> {
            if (value.startsWith("-") || value.endsWith("BC")) {
                return -1;
            }
            int end = value.length() - (value.endsWith(UTC) ? UTC.length() : 0);
            return value.charAt(4) == '-' ? value.substring(0, end).compareTo(constant) : 1;
        };
    }

    /** A database would round a seventh decimal place. */
    private static String iso(String time) {
        require(!time.matches(".*\\.\\d{7}.*"));
        return time.matches("[\\d-]{10}") ? time + "T00:00" : time.replace(' ', 'T');
    }

    private static String matching(String text, String form) {
        require(text.matches(form));
        return text.toLowerCase(Locale.ROOT);
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException();
        }
    }
}

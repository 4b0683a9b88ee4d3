package io.twinrow.jdbc.dialect.db2i;

import static java.util.Objects.requireNonNullElse;

import com.ibm.as400.access.CharConverter;
import io.twinrow.common.value.NumberText;
import io.twinrow.common.value.PaddedText;
import io.twinrow.jdbc.dialect.mapped.Declared;
import io.twinrow.jdbc.dialect.mapped.Mapping;
import io.twinrow.jdbc.dialect.mapped.Mappings;
import io.twinrow.jdbc.dialect.mapped.UnfitException;
import io.twinrow.jdbc.schema.Capacity;
import java.io.UnsupportedEncodingException;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Time;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The mapping of each of Db2 for i's types. Dates and times are read as text, from the table {@code T}. */
final class Db2iValues {
    private static final int BYTES = 65535;
    private static final int UTF_16 = 1200;
    private static final int GREATEST_EXPONENT = 6111;

    private Db2iValues() {}

    /** Takes the catalog's DATA_TYPE, LENGTH, scale, CCSID and BUFFER_LENGTH. */
    static Mapping of(String type, int length, int scale, int ccsid, int width) {
        return switch (type) {
            case "SMALLINT", "INTEGER", "BIGINT" -> binary(type.toLowerCase(Locale.ROOT), width, scale);
            case "DECIMAL", "NUMERIC" -> Mappings.decimal(length, scale);
            case "DECFLOAT" -> decimalFloating(width == 8 ? 16 : 34);
            case "FLOAT" ->
                width == Float.BYTES
                        ? Mappings.signedFloating(true, true).boundAs(Types.REAL, Float::valueOf)
                        : Mappings.signedFloating(false, true);
            case "BOOLEAN" -> Mappings.bool();
            case "DATE" ->
                temporal(Mappings.date(), Types.DATE, Db2iValues::date).readAs("CHAR(T.?, JIS)");
            case "TIME" ->
                temporal(Mappings.time(0), Types.TIME, Db2iValues::time).readAs("CHAR(T.?, JIS)");
            case "TIMESTMP" -> timestamp(scale);
            default ->
                ccsid == BYTES || type.contains("BIN") || type.equals("BLOB")
                        ? bytes(type, length)
                        : text(type, length, ccsid);
        };
    }

    /** A type that the sink creates, as its DDL spells it. */
    static Mapping ofCreated(Declared type) {
        String name = type.type().replaceFirst(" .*", "").toUpperCase(Locale.ROOT);
        return switch (name) {
            case "SMALLINT" -> Mappings.integer(16);
            case "INTEGER" -> Mappings.integer(32);
            case "BIGINT" -> Mappings.integer(64);
            case "REAL", "DOUBLE" -> of("FLOAT", 0, 0, 0, name.equals("REAL") ? Float.BYTES : Double.BYTES);
            case "TIMESTAMP" -> timestamp(type.scale());
            case "VARGRAPHIC" -> text("VARG", type.size(), UTF_16);
            default -> of(name, type.size(), type.scale(), UTF_16, 0);
        };
    }

    /** DDS lets a binary field have decimal places. */
    private static Mapping binary(String name, int width, int scale) {
        return Mappings.digits(name, Capacity.decimal(19, scale), scale)
                .within(held -> new BigDecimal(held).unscaledValue().bitLength() >= 8 * width
                        ? "does not fit the type " + name
                        : null);
    }

    /** The driver's text of a number has the job's decimal separator, and only that text can say NaN. */
    private static Mapping decimalFloating(int digits) {
        Capacity fits = text -> {
            var number = new BigDecimal(text);
            return number.precision() > digits || Math.abs((long) number.scale()) > GREATEST_EXPONENT
                    ? "has more than " + digits + " digits"
                    : null;
        };
        Mapping mapping = Mappings.number("numeric", fits, number -> number);
        return mapping.readBy((row, index) -> {
            String text = row.getString(index);
            return text == null || !NumberText.isFinite(text)
                    ? text
                    : mapping.reader().read(row, index);
        });
    }

    private static Mapping timestamp(int scale) {
        return temporal(
                        Mappings.moment(scale, false),
                        Types.TIMESTAMP,
                        text -> LocalDateTime.parse(text.replace(' ', 'T')))
                .readAs("CHAR(T.?)")
                .readBy((row, index) -> {
                    String text = row.getString(index);
                    return text == null ? null : text.replaceFirst("-(\\d\\d)\\.(\\d\\d)\\.(\\d\\d)", " $1:$2:$3");
                });
    }

    /**
     * The driver passes a date or a time through a calendar and a zone, unless the marker is one for text. A cast makes it
     * send a batch row by row, so only what it would alter goes as text, such as hour 24.
     *
     * @param parser gives null for such a value
     */
    private static Mapping temporal(Mapping mapping, int jdbcType, Function<String, @Nullable Object> parser) {
        return mapping.boundAs(jdbcType, held -> {
            var asText = new Mapping.Bound("CAST(? AS VARCHAR(32))", held);
            try {
                return requireNonNullElse(parser.apply(held), asText);
            } catch (DateTimeParseException e) {
                return asText;
            }
        });
    }

    /** The driver keeps a batch's dates in the worker's calendar, which lacks ten days of 1582, and any that its zone skipped. */
    private static @Nullable Object date(String text) {
        LocalDate date = LocalDate.parse(text);
        return Date.valueOf(date).toLocalDate().equals(date) ? date : null;
    }

    /** It keeps times on the first day of 1970, on which some zones skipped an hour. */
    private static @Nullable Object time(String text) {
        LocalTime time = LocalTime.parse(text);
        return Time.valueOf(time).toLocalTime().equals(time) ? time : null;
    }

    private static Mapping bytes(String type, int length) {
        boolean large = type.equals("BLOB");
        Mapping bytes = Mappings.bytes(large || type.startsWith("VAR") ? 0 : length, length);
        return large ? bytes.boundAs(Types.BLOB, bytes.parameter()).large(null) : bytes;
    }

    /** A fixed column pads, so trailing blanks are neither sent to it nor told apart in it. Elsewhere = passes over them. */
    private static Mapping text(String type, int length, int ccsid) {
        Capacity fits = encodable(ccsid, List.of("GRAPHIC", "VARG", "DBCLOB").contains(type) ? 2L * length : length);
        if (type.equals("CHAR") || type.equals("GRAPHIC")) {
            Mapping padded = Mappings.padded(length);
            Mapping.Form form = text -> {
                UnfitException.check(fits, PaddedText.unpadded(text));
                return padded.held(PaddedText.unpadded(text));
            };
            return new Mapping(
                    padded.sqlType(), Types.VARCHAR, form, padded.parameter(), padded.reader(), padded.syntax());
        }
        Mapping text =
                Mappings.text("character varying(" + length + ')').within(fits).comparedAs("? || '.'");
        return type.endsWith("LOB") || type.equals("XML")
                ? text.boundAs(Types.CLOB, held -> held).large(null)
                : text;
    }

    /** The driver and the host both put a substitute for a character that the code page lacks, without a word. */
    private static Capacity encodable(int ccsid, long limit) {
        try {
            var converter = new CharConverter(ccsid);
            return text -> {
                byte[] bytes = converter.stringToByteArray(text);
                if (!converter.byteArrayToString(bytes).equals(text)) {
                    return "has a character that CCSID " + ccsid + " lacks";
                }
                return bytes.length > limit ? "is longer than " + limit + " bytes in CCSID " + ccsid : null;
            };
        } catch (UnsupportedEncodingException e) {
            return text -> "cannot be written, for want of a converter for CCSID " + ccsid;
        }
    }
}

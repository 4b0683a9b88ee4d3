package io.twinrow.jdbc.dialect.oracle;

import io.twinrow.common.value.PaddedText;
import io.twinrow.jdbc.dialect.mapped.Declared;
import io.twinrow.jdbc.dialect.mapped.Mapping;
import io.twinrow.jdbc.dialect.mapped.Mappings;
import io.twinrow.jdbc.schema.Capacity;
import java.math.BigDecimal;
import java.sql.Types;
import java.util.Map;

/** The mapping of each of Oracle's types. */
final class OracleTypes {
    /** What the catalog gives as the scale of a NUMBER that has none. */
    private static final int FLOATING = -127;

    private static final String SECONDS = "YYYY-MM-DD HH24:MI:SS";
    private static final String TO_TIMESTAMP = "TO_TIMESTAMP(?, '" + SECONDS + ".FF')";
    private static final String TO_CHAR = "TO_CHAR(?, '" + SECONDS + ".FF9')";

    private OracleTypes() {}

    static Mapping mapping(Declared type) {
        int size = type.size();
        return switch (type.type()) {
            case "boolean" -> Mappings.bool();
            case "number" -> type.scale() == FLOATING ? number(38) : fixed(size == 0 ? 38 : size, type.scale());
            case "float" -> number(Math.min(38, (int) (size * Math.log10(2))));
            case "binary_float" -> floating(true);
            case "binary_double" -> floating(false);
            case "varchar2", "nvarchar2" ->
                Mappings.varying(size).within(text -> text.isEmpty() ? wouldBeNull("CLOB") : null);
            // Only two values of this type are compared with padding. A blank keeps a blank value from being NULL.
            case "char", "nchar" ->
                Mappings.padded(size)
                        .boundAs(
                                Types.CHAR,
                                held -> PaddedText.unpadded(held).isEmpty() ? " " : PaddedText.unpadded(held))
                        .written("CAST(? AS CHAR(" + size + " CHAR))");
            case "clob", "nclob" -> Mappings.text("text").large("EMPTY_CLOB()");
            case "raw" ->
                Mappings.bytes(0, size).within(held -> Mappings.hexOf(held).isEmpty() ? wouldBeNull("BLOB") : null);
            case "blob" -> Mappings.bytes(0, Integer.MAX_VALUE).large("EMPTY_BLOB()");
            case "date" ->
                moment(0, false).written("TO_DATE(?, '" + SECONDS + "')").readAs("TO_CHAR(?, '" + SECONDS + "')");
            // The session's zone is UTC.
            case "timestamp", "timestamp with local time zone" ->
                moment(type.scale(), type.type().endsWith("zone"))
                        .written(TO_TIMESTAMP)
                        .readAs(TO_CHAR);
            case "timestamp with time zone" ->
                moment(type.scale(), true)
                        .written("FROM_TZ(" + TO_TIMESTAMP + ", '+00:00')")
                        .readAs(TO_CHAR.replace("?", "SYS_EXTRACT_UTC(?)"));
            default -> Mappings.unknown(type.type()).boundAs(Types.VARCHAR, text -> text);
        };
    }

    private static String wouldBeNull(String keeper) {
        return "is empty, and Oracle would store NULL; a " + keeper + " column would keep it";
    }

    /** Those that the sink creates for integers are named so, and are then widened as integers are. */
    private static Mapping fixed(int precision, int scale) {
        String integer = scale != 0
                ? null
                : Map.of(5, "smallint", 10, "integer", 19, "bigint").get(precision);
        return integer == null
                ? Mappings.decimal(precision, scale)
                : Mappings.digits(integer, Capacity.decimal(precision, 0), 0);
    }

    /** It keeps no zeros at its end, so it is not PostgreSQL's plain numeric. */
    private static Mapping number(int digits) {
        Capacity range = Capacity.decimal(250, 125);
        return Mappings.number("numeric(250,125)", range, BigDecimal::stripTrailingZeros)
                .within(held -> new BigDecimal(held).stripTrailingZeros().precision() > digits
                        ? "has more than " + digits + " digits"
                        : null);
    }

    /** As text, since the driver passes a double through NUMBER. */
    private static Mapping floating(boolean single) {
        return Mappings.floating(single, false)
                .boundAs(Mapping.AS_TEXT, held -> held.replace("Infinity", "INF"))
                .written(single ? "TO_BINARY_FLOAT(?)" : "TO_BINARY_DOUBLE(?)");
    }

    /** Oracle's calendar lacks the days that the Gregorian reform passed over, and moves them without an error. */
    private static Mapping moment(int digits, boolean zoned) {
        return Mappings.moment(digits, zoned)
                .within(held -> held.compareTo("1582-10-05") >= 0 && held.compareTo("1582-10-15") < 0
                        ? "is a day that Oracle's calendar lacks"
                        : null);
    }
}

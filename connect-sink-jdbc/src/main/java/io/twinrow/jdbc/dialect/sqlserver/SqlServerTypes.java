package io.twinrow.jdbc.dialect.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.twinrow.common.value.PaddedText;
import io.twinrow.jdbc.dialect.mapped.Declared;
import io.twinrow.jdbc.dialect.mapped.Mapping;
import io.twinrow.jdbc.dialect.mapped.Mappings;
import io.twinrow.jdbc.dialect.mapped.UnfitException;
import io.twinrow.jdbc.schema.Capacity;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.Types;
import java.util.Locale;

/** The mapping of each of SQL Server's types. A conversion that fails there undoes the transaction, so all are checked here. */
final class SqlServerTypes {
    static final String EXACT_COLLATION = "Latin1_General_100_BIN2";
    static final int LONGEST_UNICODE = 4000;
    static final int LONGEST_BYTES = 8000;

    private static final int UTF_8 = 65001;

    /** Even under a binary collation, {@code =} passes over blanks at the end, and over zero bytes there. */
    private static final String EXACT_TEXT = "(CAST(? AS nvarchar(max)) + N'.') COLLATE " + EXACT_COLLATION;

    private static final String EXACT_PADDED =
            EXACT_TEXT.replace("CAST(? AS nvarchar(max))", "RTRIM(CAST(? AS nvarchar(max)))");
    private static final String EXACT_BYTES = "(CAST(? AS varbinary(max)) + 0x01)";
    private static final String AS_TEXT = "CONVERT(varchar(40), ?, 121)";

    private SqlServerTypes() {}

    static Mapping mapping(Declared type, int codePage) {
        int size = type.size() <= 0 || type.size() > LONGEST_BYTES ? Integer.MAX_VALUE : type.size();
        Capacity units = text -> text.length() > size ? "is longer than " + size + " UTF-16 units" : null;
        Mapping text = Mappings.text(size == Integer.MAX_VALUE ? "text" : "character varying(" + size + ')')
                .comparedAs(EXACT_TEXT);
        return switch (type.type()) {
            case "bit" -> Mappings.bool();
            case "tinyint" -> Mappings.whole("smallint", 0, 255);
            case "smallint" -> Mappings.integer(16);
            case "int" -> Mappings.integer(32);
            case "bigint" -> Mappings.integer(64);
            case "decimal", "numeric" -> Mappings.decimal(type.size(), type.scale());
            case "money" -> Mappings.decimal(18, 4);
            case "smallmoney" -> Mappings.decimal(9, 4);
            case "real", "float" -> floating(type.type().equals("real"));
            case "nvarchar" -> text.within(units);
            case "varchar" -> text.within(encodable(codePage, size));
            case "ntext" -> text.large(null);
            case "text" -> text.within(encodable(codePage, size)).large(null);
            case "nchar" -> padded(size, units);
            case "char" -> padded(size, encodable(codePage, size));
            case "binary" -> Mappings.bytes(size, size);
            case "varbinary" -> Mappings.bytes(0, size).comparedAs(EXACT_BYTES);
            case "image" -> Mappings.bytes(0, size).comparedAs(EXACT_BYTES).large(null);
            case "uniqueidentifier" -> uuid();
            case "date" -> temporal(Mappings.date(), "date");
            case "time" -> temporal(Mappings.timeOfDay(type.scale()), "time(7)");
            case "datetime2" -> temporal(Mappings.moment(type.scale(), false), "datetime2(7)");
            case "datetimeoffset" ->
                temporal(Mappings.moment(type.scale(), true), "datetimeoffset(7)")
                        .readAs(AS_TEXT.replace("?", "CAST(SWITCHOFFSET(?, '+00:00') AS datetime2(7))"));
            case "datetime" ->
                temporal(Mappings.moment(3, false), "datetime")
                        .within(held -> held.compareTo("1753") < 0 || held.matches(".*\\.\\d\\d[^37]")
                                ? "is no datetime, which starts in 1753 and counts in 1/300 s"
                                : null);
            case "smalldatetime" ->
                temporal(Mappings.moment(0, false), "smalldatetime")
                        .within(held ->
                                held.compareTo("1900") < 0 || held.compareTo("2079-06-07") >= 0 || !held.endsWith(":00")
                                        ? "is no whole minute from 1900 to June 2079"
                                        : null);
            default -> unknown(type.type());
        };
    }

    private static Mapping temporal(Mapping mapping, String type) {
        return mapping.written("CONVERT(" + type + ", ?, 121)").readAs(AS_TEXT);
    }

    private static Mapping floating(boolean single) {
        double least = single ? Float.MIN_NORMAL : Double.MIN_NORMAL;
        return Mappings.floating(single, true).within(held -> {
            double size = single ? Math.abs(Float.parseFloat(held)) : Math.abs(Double.parseDouble(held));
            return size > 0 && size < least ? "is too near to zero" : null;
        });
    }

    private static Mapping padded(int size, Capacity capacity) {
        return Mappings.padded(size)
                .within(held -> capacity.objection(PaddedText.unpadded(held)))
                .comparedAs(EXACT_PADDED);
    }

    /** It prints in capitals. */
    private static Mapping uuid() {
        Mapping.Form form = text -> {
            if (!text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
                throw new UnfitException("is no UUID");
            }
            return text.toLowerCase(Locale.ROOT);
        };
        return new Mapping("uuid", Types.VARCHAR, form, text -> text, ResultSet::getString, Mapping.Syntax.PLAIN);
    }

    private static Mapping unknown(String type) {
        return Mappings.unknown(type).boundAs(Types.VARCHAR, text -> text);
    }

    /** The server stores a question mark, or a look-alike, for a character that the code page lacks. */
    private static Capacity encodable(int codePage, int bytes) {
        String name = codePage == UTF_8
                ? "UTF-8"
                : codePage >= 1250 ? "windows-" + codePage : codePage >= 874 ? "ms" + codePage : "cp" + codePage;
        Charset charset = Charset.isSupported(name) ? Charset.forName(name) : StandardCharsets.US_ASCII;
        return text -> {
            byte[] encoded = text.getBytes(charset);
            return !new String(encoded, charset).equals(text)
                    ? "has a character that " + charset + " lacks; an nvarchar column would keep it"
                    : encoded.length > bytes ? "is longer than " + bytes + " bytes" : null;
        };
    }
}

package io.twinrow.jdbc.schema;

import io.twinrow.common.table.Column;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.SqlType;
import io.twinrow.common.value.Scalar;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The columns of a staging table. They hold values as text, so the table takes whatever the source has, in any database,
 * and it is for the real table alone to refuse a row. But a wide table's later columns keep a short type that the
 * target prints as the source does: as texts they could overfill a row that the real table has room for.
 */
public final class StagedLayout {
    /** Holds any number or time of a fixed size. */
    private static final int SHORT = 48;

    private static final int ALWAYS_TEXTS = 64;

    /** The least that any target allows. */
    private static final int MOST_DIGITS = 38;

    private static final Pattern ALWAYS_SHORT = Pattern.compile(
            "boolean|smallint|integer|bigint|real|double precision|uuid|date|time(stamp)? with(out)? time zone");

    private StagedLayout() {}

    /** A target that does not keep PostgreSQL's types prints only exact numbers alike. */
    public static Layout of(Layout layout, boolean keepsTypes) {
        List<Column> columns = IntStream.range(0, layout.columns().size())
                .mapToObj(place -> staged(layout.columns().get(place), place, keepsTypes))
                .toList();
        return new Layout(layout.table(), columns, layout.key(), layout.oldImage(), layout.wholeTransactions());
    }

    /** A column's number, if it has one, outlasts the drop of an earlier column. */
    private static Column staged(Column column, int place, boolean keepsTypes) {
        SqlType type = SqlType.parse(column.sqlType());
        if (Math.max(column.number(), place + 1) > ALWAYS_TEXTS
                && !type.array()
                && (keepsTypes ? isShort(type) : isExactNumber(type))) {
            return column;
        }
        return new Column(
                column.name(),
                column.number(),
                column.sqlType().equals("bytea") ? Scalar.BYTES : Scalar.TEXT,
                typeFor(column.sqlType()),
                column.nullable(),
                column.fill());
    }

    private static boolean isShort(SqlType type) {
        return type.name().equals("numeric")
                || ALWAYS_SHORT.matcher(type.name()).matches();
    }

    private static boolean isExactNumber(SqlType type) {
        if (!type.name().equals("numeric")) {
            return type.name().matches("smallint|integer|bigint");
        }
        int digits = type.modifiers().isEmpty()
                ? Integer.MAX_VALUE
                : type.modifiers().get(0);
        return digits <= MOST_DIGITS && type.scale() >= 0 && type.scale() <= digits;
    }

    /** A widening of the source's type gives a widening of this one, or no change. */
    private static String typeFor(String sqlType) {
        SqlType type = SqlType.parse(sqlType);
        if (type.array() || sqlType.equals("bytea")) {
            return type.array() ? "text" : sqlType;
        }
        int size = type.modifiers().isEmpty() ? 0 : type.modifiers().get(0);
        if (type.name().equals("numeric") && size > 0) {
            size = Math.max(SHORT, size + Math.abs(type.scale()) + "-0.".length());
        } else if (!type.name().startsWith("character")) {
            size = ALWAYS_SHORT.matcher(type.name()).matches() ? SHORT : 0;
        }
        return size == 0 ? "text" : "character varying(" + size + ')';
    }
}

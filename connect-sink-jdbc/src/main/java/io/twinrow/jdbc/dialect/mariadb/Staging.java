package io.twinrow.jdbc.dialect.mariadb;

import io.twinrow.common.change.Row;
import io.twinrow.common.mark.WriteMark;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.dialect.mapped.Declared;
import io.twinrow.jdbc.dialect.mapped.Inserter;
import io.twinrow.jdbc.dialect.mapped.MappedColumn;
import io.twinrow.jdbc.dialect.mapped.Mapping;
import io.twinrow.jdbc.dialect.mapped.Mappings;
import io.twinrow.jdbc.dialect.mapped.UnfitException;
import io.twinrow.jdbc.schema.TargetColumn;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The session's temporary table, whose creation commits nothing. Its column {@code i} numbers the rows from 1. */
record Staging(MariaDbDialect dialect) {
    private static final TableId ID = new TableId(WriteMark.OWN_SCHEMA, "_twinrow_staging");
    static final String TABLE = ID.qualifiedName();

    /** Indexed, for a table that is scanned. */
    static final String HASH = TABLE + ".h";

    static final String NUMBER = TABLE + ".i";

    static String column(int index) {
        return TABLE + ".c" + index;
    }

    /** Whether one row has room for all these values. */
    static boolean holds(Join join, List<MappedColumn> more) {
        return RowRoom.holds(Stream.concat(join.columns().stream(), more.stream())
                .map(Staging::stagedType)
                .toList());
    }

    /** Replaces what is staged by complete rows, each of an image's values and then of those for further columns. */
    void load(Join join, List<MappedColumn> more, List<Row> rows) throws SQLException {
        load(Stream.concat(join.columns().stream(), more.stream()).toList(), rows, Staging::stagedType);
        if (join.index() == null) {
            dialect.sql().execute("UPDATE " + TABLE + " SET h = " + join.hash(Staging::column));
        }
    }

    /** Refuses values that a column of this type would change without a word, as an ENUM does their case. */
    void requireKept(MappedColumn column, List<String> values) throws SQLException {
        String objection = "column " + column.name() + ": its type would not keep the value as it is";
        try {
            load(List.of(column), values.stream().map(Row::of).toList(), Staging::ownType);
        } catch (SQLException e) {
            throw String.valueOf(e.getSQLState()).startsWith("22") ? new UnfitException(objection) : e;
        }
        if (!dialect.sql()
                .texts("SELECT " + column.mapping().selected(column(0)) + " FROM " + TABLE + " ORDER BY i")
                .equals(values)) {
            throw new UnfitException(objection);
        }
    }

    private void load(List<MappedColumn> columns, List<Row> rows, Function<MappedColumn, String> type)
            throws SQLException {
        var definition = new StringJoiner(
                ", ", " (i int PRIMARY KEY, h bigint, KEY (h), ", ") ENGINE = InnoDB CHARACTER SET utf8mb4");
        List<MappedColumn> staged = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            definition.add("c" + i + ' ' + type.apply(columns.get(i)) + " NULL");
            staged.add(staged("c" + i, columns.get(i).mapping()));
        }
        staged.add(staged("i", Mappings.whole("integer")));
        dialect.sql().execute("DROP TEMPORARY TABLE IF EXISTS " + TABLE);
        dialect.sql().execute("CREATE TEMPORARY TABLE " + TABLE + definition);
        dialect.insert(
                new Inserter(dialect, ID, staged),
                IntStream.range(0, rows.size())
                        .mapToObj(i -> rows.get(i).append(Integer.toString(i + 1)))
                        .toList());
    }

    /** Text stays as it came, and takes no room in a row that is limited to 64 kB. */
    private static String stagedType(MappedColumn column) {
        if (column.mapping().isText()) {
            return "longtext";
        }
        return column.mapping().isBytes() ? "longblob" : column.type().type();
    }

    private static String ownType(MappedColumn column) {
        return column.type().type() + (column.collation() == null ? "" : " COLLATE " + column.collation());
    }

    private static MappedColumn staged(String name, Mapping mapping) {
        return MappedColumn.of(
                new Declared(name, mapping.sqlType(), 0, 0), mapping, true, false, TargetColumn.Access.WRITABLE, null);
    }
}

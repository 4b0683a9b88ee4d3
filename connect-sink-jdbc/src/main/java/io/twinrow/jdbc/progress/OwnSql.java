package io.twinrow.jdbc.progress;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.twinrow.common.table.Column;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.dialect.Dialect;
import io.twinrow.jdbc.dialect.RacingDdl;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Statements on the sink's own tables, in SQL that every dialect reads. Column names stand in double quotes, and are requoted. */
record OwnSql(Dialect dialect, SinkConfig config) {
    static final String TWIN_COLUMNS =
            "\"source\", \"source_schema\", \"source_table\", \"source_member\", \"target_schema\", \"target_table\"";

    private static final Pattern NAME = Pattern.compile("\"(\\w+)\"");

    /** Reads {@link #TWIN_COLUMNS} from the start of a row. */
    static Twin twin(ResultSet row) throws SQLException {
        String member = row.getString(4);
        return Twin.of(
                row.getString(1),
                new TableId(text(row, 2), row.getString(3), member == null || member.isEmpty() ? null : member),
                new TableId(row.getString(5), row.getString(6)));
    }

    /** A row that starts with the twin's id, the sink and {@link #TWIN_COLUMNS}. */
    static Object[] rowOf(Twin twin, String sink, Object... rest) {
        TableId from = twin.sourceTable();
        return Stream.concat(
                        Stream.of(
                                twin.id(),
                                sink,
                                twin.source(),
                                from.schema(),
                                from.name(),
                                requireNonNullElse(from.member(), ""),
                                twin.target().schema(),
                                twin.target().name()),
                        Stream.of(rest))
                .toArray();
    }

    static String text(ResultSet row, int column) throws SQLException {
        return requireNonNullElse(row.getString(column), "");
    }

    /** The statement, with the table in place of {@code %s}. */
    String on(OwnTable table, String statement) {
        return NAME.matcher(statement)
                .replaceAll(name -> Matcher.quoteReplacement(dialect.quote(name.group(1))))
                .replace("%s", nameOf(table));
    }

    String locking(OwnTable table, String selectFrom, String where, boolean exclusive) {
        return dialect.locking(on(table, selectFrom), on(table, where), exclusive);
    }

    String nameOf(OwnTable table) {
        return dialect.quote(table.id(config));
    }

    boolean exists(OwnTable table) throws SQLException {
        return dialect.catalog().describe(table.id(config)).isPresent();
    }

    void insert(OwnTable table, List<Object[]> rows) throws SQLException {
        List<Column> columns = table.definition().columns();
        String statement = "INSERT INTO " + nameOf(table)
                + columns.stream().map(column -> dialect.quote(column.name())).collect(joining(", ", " (", ")"))
                + columns.stream().map(column -> "?").collect(joining(", ", " VALUES (", ")"));
        try {
            dialect.sql().batch(statement, rows);
            if (dialect.limits().contains(Dialect.Limit.UNENFORCED_KEYS)) {
                requireUnique(table, rows);
            }
        } catch (SQLException e) {
            throw RacingDdl.explains(e) ? new ContestedException(nameOf(table), e) : e;
        }
    }

    /** For a text that only people read. */
    @Nullable
    String fitting(@Nullable String text) {
        int most = dialect.longestOwnText();
        return text == null || text.codePointCount(0, text.length()) <= most
                ? text
                : text.substring(0, text.offsetByCodePoints(0, most - 1)) + '…';
    }

    /** Such a database lets one task write at a time, so a row that was there first is seen. */
    private void requireUnique(OwnTable table, List<Object[]> inserted) throws SQLException {
        String key =
                table.definition().key().columns().stream().map(dialect::quote).collect(joining(", "));
        if (!inserted.isEmpty()
                && !key.isEmpty()
                && dialect.sql()
                        .exists(
                                "SELECT 1 FROM (SELECT ROW_NUMBER() OVER (PARTITION BY %1$s ORDER BY %1$s) AS n FROM %2$s) k WHERE n > 1"
                                        .formatted(key, nameOf(table)))) {
            throw new ContestedException(nameOf(table), null);
        }
    }
}

package io.twinrow.jdbc.dialect.db2i;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.twinrow.common.change.Row;
import io.twinrow.jdbc.dialect.Refusal;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.dialect.Rows;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.dialect.db2i.Search.Match;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes rows by their RRN, which tells identical rows apart. A write repeats the conditions of its {@link Search}: a
 * row that has changed since, or whose RRN was reused, is left alone and not counted.
 */
final class Db2iRows implements Rows {
    private static final Db2iColumn RRN =
            new Db2iColumn("RRN", Db2iValues.of("BIGINT", 8, 0, 0, 8), 8, false, false, false);

    private final Sql sql;
    private final RowShape shape;
    private final Db2iTable table;
    private final List<Db2iColumn> columns;
    private final Search search;

    Db2iRows(Sql sql, RowShape shape, Db2iTable table) {
        this.sql = sql;
        this.shape = shape;
        this.table = table;
        columns = table.columnsOf(shape);
        search = new Search(shape, table);
    }

    @Override
    public int insert(List<Row> rows) throws SQLException {
        if (rows.isEmpty()) {
            return 0;
        }
        String now = now();
        List<Db2iColumn> written =
                Stream.concat(columns.stream(), timestampColumn().stream()).toList();
        String start = "INSERT INTO " + table.quoted()
                + written.stream().map(Db2iColumn::quoted).collect(joining(", ", " (", ")"))
                + (columns.stream().anyMatch(Db2iColumn::alwaysIdentity) ? " OVERRIDING SYSTEM VALUE" : "")
                + " VALUES (";
        try (var statements = new Statements(sql)) {
            PreparedStatement insert = null;
            for (Row row : rows) {
                Clause clause = new Clause().add(start);
                for (int i = 0; i < written.size(); i++) {
                    clause.add(i == 0 ? "" : ", ").add(written.get(i), i < columns.size() ? row.get(i) : now);
                }
                insert = statements.bound(clause.add(")"));
                insert.addBatch();
            }
            // The driver sends them as one block, and reports 1 for each only if all went in.
            return (int) Arrays.stream(requireNonNull(insert).executeBatch())
                    .filter(count -> count == 1)
                    .count();
        }
    }

    @Override
    public int update(List<Row> images, List<Row> values) throws SQLException {
        String now = now();
        return write(images, i -> assignments(values.get(i), now));
    }

    @Override
    public int delete(List<Row> images) throws SQLException {
        return write(images, i -> new Clause().add("DELETE FROM " + table.quoted() + " T"));
    }

    private int write(List<Row> images, IntFunction<Clause> start) throws SQLException {
        Map<Row, List<Integer>> indexesByImage = new LinkedHashMap<>();
        for (int i = 0; i < images.size(); i++) {
            indexesByImage
                    .computeIfAbsent(images.get(i), image -> new ArrayList<>())
                    .add(i);
        }
        try (var statements = new Statements(sql)) {
            Map<Long, Integer> indexByRrn = new LinkedHashMap<>();
            for (var same : indexesByImage.entrySet()) {
                List<Integer> indexes = same.getValue();
                int wanted = shape.distinctRows() ? Math.max(2, indexes.size()) : indexes.size();
                List<Match> matches = search.find(statements, same.getKey(), wanted, indexByRrn.keySet());
                if (shape.distinctRows() && matches.size() > 1) {
                    return AMBIGUOUS;
                }
                for (int i = 0; i < matches.size(); i++) {
                    indexByRrn.put(matches.get(i).rrn(), indexes.get(i));
                }
            }
            int written = 0;
            for (var target : indexByRrn.entrySet()) {
                Clause clause = start.apply(target.getValue())
                        .add(" WHERE RRN(T) = ")
                        .add(RRN, target.getKey().toString());
                written += statements
                        .bound(search.narrow(clause, images.get(target.getValue())))
                        .executeUpdate();
            }
            return written;
        }
    }

    @Override
    public int[] count(List<Row> images) throws SQLException {
        int[] counts = new int[images.size()];
        try (var statements = new Statements(sql)) {
            for (int i = 0; i < counts.length; i++) {
                counts[i] = search.find(statements, images.get(i), 2, Set.of()).size();
            }
        }
        return counts;
    }

    @Override
    public Optional<Row> read(Row image) throws SQLException {
        try (var statements = new Statements(sql)) {
            return search.find(statements, image, 1, Set.of()).stream()
                    .map(Match::row)
                    .findFirst();
        }
    }

    private Clause assignments(Row values, @Nullable String now) {
        Clause clause = new Clause().add("UPDATE " + table.quoted() + " T SET ");
        for (int i = 0; i < columns.size(); i++) {
            if (values.isSent(i)) {
                assign(clause, columns.get(i), values.get(i));
            }
        }
        timestampColumn().ifPresent(column -> assign(clause, column, now));
        if (!clause.hasMarkers()) {
            Db2iColumn any = table.columns().stream()
                    .filter(column -> !column.alwaysIdentity())
                    .findFirst()
                    .orElseThrow();
            clause.add(any.quoted() + " = " + any.quoted());
        }
        return clause;
    }

    private static void assign(Clause clause, Db2iColumn column, @Nullable String value) {
        clause.add((clause.hasMarkers() ? ", " : "") + column.quoted() + " = ").add(column, value);
    }

    @Override
    public boolean isEmpty() throws SQLException {
        Clause query = search.live(new Clause().add("SELECT 1 FROM " + table.quoted() + " T WHERE 1 = 1"));
        try (var statements = new Statements(sql);
                ResultSet result =
                        statements.bound(query.add(" FETCH FIRST 1 ROW ONLY")).executeQuery()) {
            return !result.next();
        }
    }

    @Override
    public void updateAll(Row values) throws SQLException {
        try (var statements = new Statements(sql)) {
            statements
                    .bound(search.live(assignments(values, now()).add(" WHERE 1 = 1")))
                    .executeUpdate();
        }
    }

    /** Without a condition, Db2 may lock the whole file and swap its data for an empty copy. */
    @Override
    public void clear(boolean gently) throws SQLException {
        sql.update("DELETE FROM " + table.quoted() + (gently ? " T WHERE RRN(T) > 0" : ""));
    }

    @Override
    public Optional<String> missingIndex() {
        return search.missingIndex();
    }

    @Override
    public Optional<Refusal> explain(SQLException failure, Row row) {
        return Refusals.explain(failure, table, columns, row);
    }

    private Optional<Db2iColumn> timestampColumn() {
        return Optional.ofNullable(shape.timestampColumn()).map(table::column);
    }

    /** The database's time in milliseconds, if a column wants it. */
    private @Nullable String now() throws SQLException {
        if (shape.timestampColumn() == null) {
            return null;
        }
        String utc = sql.texts("SELECT CURRENT TIMESTAMP - CURRENT TIMEZONE FROM SYSIBM.SYSDUMMY1")
                .get(0);
        return Long.toString(LocalDateTime.parse(utc.replace(' ', 'T'))
                .toInstant(ZoneOffset.UTC)
                .toEpochMilli());
    }
}

package io.twinrow.jdbc.dialect.postgres;

import static io.twinrow.jdbc.dialect.postgres.Clauses.NOW_MS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.twinrow.common.change.Row;
import io.twinrow.common.rows.Results;
import io.twinrow.jdbc.dialect.Applier;
import io.twinrow.jdbc.dialect.Refusal;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.dialect.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sets of rows, sent as arrays or by COPY. */
final class PostgresRows extends Applier<PostgresRows.Address> {

    /** From about so many rows, or columns, COPY's extra round trip pays. */
    private static final int COPY_THRESHOLD = 32;

    /** The server's limit on the columns of {@link Staging#table}, less the one that numbers its rows. */
    private static final int MOST_STAGED = 1663;

    /** Before PostgreSQL 18, an index's expression must fit one page of the catalog. */
    private static final int MOST_HASHED = 100;

    private static final String BY_INDEX =
            "SELECT s.i, m.* FROM %s, LATERAL (SELECT t.tableoid, t.ctid, t.xmin FROM %s t WHERE %s LIMIT %s) m";

    private static final String BY_SCAN = """
            SELECT * FROM (SELECT s.i, t.tableoid, t.ctid, t.xmin, row_number() OVER (PARTITION BY s.i) <= %4$s AS wanted
                           FROM %1$s JOIN %2$s t ON %3$s) m WHERE wanted""";

    private final Sql sql;
    private final PostgresTable table;
    private final List<PostgresColumn> columns;
    private final Pruning pruning;
    private final Map<BitSet, Search> searches = new HashMap<>();

    /** One version of one row. A ctid repeats across partitions, and is reused once its row has gone. */
    record Address(String tableOid, String ctid, String xmin) {}

    /** The start of an UPDATE or DELETE of the table {@code t}, up to its other FROM item. */
    @FunctionalInterface
    private interface Action {
        String start(Staging staging, List<Match<Address>> chosen) throws SQLException;
    }

    PostgresRows(Sql sql, RowShape shape, PostgresTable table) throws SQLException {
        super(shape);
        this.sql = sql;
        this.table = table;
        columns = table.columnsOf(shape);
        pruning = Pruning.of(sql, table, columns);
    }

    @Override
    public int insert(List<Row> rows) throws SQLException {
        String timestamp = shape.timestampColumn();
        String into = table.quoted()
                + Stream.concat(
                                columns.stream().map(PostgresColumn::quoted),
                                Stream.ofNullable(timestamp).map(Quoting::name))
                        .collect(joining(", ", " (", ")"));
        boolean large = Math.max(rows.size(), columns.size()) >= COPY_THRESHOLD
                || rows.get(0).length() > 1 << 16;
        if (large && table.takesCopy()) {
            String now =
                    timestamp == null ? null : sql.texts("SELECT " + NOW_MS).get(0);
            return CopyLoader.load(
                    sql,
                    into,
                    now == null
                            ? rows
                            : rows.stream().map(row -> row.append(now)).toList());
        }
        var staging = new Staging(sql.connection());
        var values = new StringJoiner(", ");
        for (int i = 0; i < columns.size(); i++) {
            values.add(staging.add(rows, i) + "::" + columns.get(i).bareType());
        }
        if (timestamp != null) {
            values.add(NOW_MS);
        }
        return sql.update(
                "INSERT INTO " + into + " OVERRIDING SYSTEM VALUE SELECT " + values + " FROM " + staging.table(),
                staging.values());
    }

    /** Where there are several statements, a later one must not find a row that an earlier one has changed. */
    @Override
    protected boolean needsNoLocating(List<Row> images, List<Row> values) {
        Search search = search(images.get(0).unsent());
        if (search.sent().size() + sent(values.get(0)).length > MOST_STAGED) {
            return false;
        }
        return !pruning.appliesTo(images.get(0))
                ? shape.distinctRows() || search.isUnique()
                : search.isUnique()
                        && IntStream.range(0, images.size())
                                .allMatch(i -> search.keepsPlace(images.get(i), values.get(i)));
    }

    @Override
    protected Map<Row, List<Address>> locate(Map<Row, Integer> limits) throws SQLException {
        List<Row> all = List.copyOf(limits.keySet());
        Search search = search(all.get(0).unsent());
        Map<Row, List<Address>> found = new HashMap<>();
        return search.planned(sql, () -> {
            for (List<Row> images : search.parts(all, image -> image)) {
                var staging = new Staging(sql.connection());
                String limit = staging.add(images, limits::get) + "::int";
                String condition = search.condition(staging, images);
                sql.query(
                        (search.index() == null ? BY_SCAN : BY_INDEX)
                                .formatted(staging.table(), table.own(), condition, limit),
                        row -> found.computeIfAbsent(images.get(row.getInt(1) - 1), unused -> new ArrayList<>(1))
                                .add(new Address(row.getString(2), row.getString(3), row.getString(4))),
                        staging.values());
            }
            return found;
        });
    }

    @Override
    protected int updateMatches(List<Match<Address>> matches) throws SQLException {
        return act(
                matches,
                (staging, chosen) ->
                        update(staging, chosen.stream().map(Match::values).toList()));
    }

    private String update(Staging staging, List<Row> values) throws SQLException {
        var assignments = new StringJoiner(", ");
        for (int i = 0; i < columns.size(); i++) {
            if (values.get(0).isSent(i)) {
                assignments.add(columns.get(i).quoted() + " = " + staging.add(values, i) + "::"
                        + columns.get(i).bareType());
            }
        }
        if (shape.timestampColumn() != null) {
            assignments.add(Quoting.name(shape.timestampColumn()) + " = " + NOW_MS);
        }
        return "UPDATE " + table.own() + " t SET " + assignments + " FROM ";
    }

    @Override
    protected int deleteMatches(List<Match<Address>> matches) throws SQLException {
        return act(matches, (staging, chosen) -> "DELETE FROM " + table.own() + " t USING ");
    }

    private int act(List<Match<Address>> matches, Action action) throws SQLException {
        Search search = search(matches.get(0).image().unsent());
        boolean located = matches.get(0).address() != null;
        int total = 0;
        Map<String, List<Object[]>> statements = new LinkedHashMap<>();
        for (List<Match<Address>> part :
                located ? pruning.cut(matches, Match::image, false) : search.parts(matches, Match::image)) {
            List<Row> images = part.stream().map(Match::image).toList();
            var staging = new Staging(sql.connection());
            String start = action.start(staging, part);
            String condition = located
                    ? byAddress(staging, part) + pruning.clause(staging, images, false)
                    : search.condition(staging, images);
            String statement = start + staging.table() + " WHERE " + condition;
            if (located || search.isUnique()) {
                statements
                        .computeIfAbsent(statement, unused -> new ArrayList<>())
                        .add(staging.values());
                continue;
            }
            int count = search.planned(sql, () -> onceEach(statement, staging.values()));
            if (count == AMBIGUOUS) {
                return AMBIGUOUS;
            }
            total += count;
        }
        for (var statement : statements.entrySet()) {
            // A batch would hide the server's error.
            total += statement.getValue().size() == 1
                    ? sql.update(statement.getKey(), statement.getValue().get(0))
                    : Arrays.stream(sql.batch(statement.getKey(), statement.getValue()))
                            .sum();
        }
        return total;
    }

    /** Where only the user has promised that no image matches several rows. */
    private int onceEach(String statement, Object[] values) throws SQLException {
        return sql.query(
                        "WITH done AS (" + statement + " RETURNING s.i) SELECT count(*), count(DISTINCT i) FROM done",
                        row -> row.getInt(1) == row.getInt(2) ? row.getInt(1) : AMBIGUOUS,
                        values)
                .get(0);
    }

    private static String byAddress(Staging staging, List<Match<Address>> matches) throws SQLException {
        List<Address> addresses =
                matches.stream().map(one -> requireNonNull(one.address())).toList();
        return "t.ctid = %s::tid AND t.tableoid = %s::oid AND t.xmin = %s::xid"
                .formatted(
                        staging.add(addresses, Address::ctid),
                        staging.add(addresses, Address::tableOid),
                        staging.add(addresses, Address::xmin));
    }

    @Override
    public Optional<Row> read(Row image) throws SQLException {
        var staging = new Staging(sql.connection());
        Search search = search(image.unsent());
        String condition = search.condition(staging, List.of(image));
        String texts = PostgresColumn.texts(columns);
        String query = "SELECT " + texts + " FROM " + staging.table() + " JOIN " + table.own() + " t ON " + condition
                + Clauses.newestFirst(shape) + " LIMIT 1";
        return search.planned(sql, () -> sql.query(query, Results::row, staging.values())).stream()
                .findFirst();
    }

    @Override
    public boolean isEmpty() throws SQLException {
        return !sql.exists(
                "SELECT FROM " + table.own() + " t WHERE " + Clauses.live(shape.deletedColumn()) + " LIMIT 1");
    }

    @Override
    public void updateAll(Row values) throws SQLException {
        var staging = new Staging(sql.connection());
        String start = update(staging, List.of(values));
        sql.update(start + staging.table() + " WHERE " + Clauses.live(shape.deletedColumn()), staging.values());
    }

    @Override
    public void clear(boolean gently) throws SQLException {
        boolean truncate = !gently
                && table.description().foreignKeys().children().isEmpty()
                && sql.exists("SELECT WHERE has_table_privilege(?::oid, 'TRUNCATE')", table.oid());
        // A TRUNCATE that waits for a reader would hold up all others, so then the rows are deleted.
        sql.execute(
                !truncate
                        ? "DELETE FROM " + table.own()
                        : "DO "
                                + Quoting.literal(
                                        "BEGIN LOCK %1$s NOWAIT; TRUNCATE %1$s; EXCEPTION WHEN lock_not_available OR object_in_use THEN DELETE FROM %1$s; END"
                                                .formatted(table.own())));
    }

    @Override
    public Optional<String> missingIndex() {
        int[] key = shape.keys().key();
        Row image = Row.of(new String[columns.size()]);
        if (search((shape.keys().trusted() ? image.only(key) : image).unsent()).index() != null) {
            return Optional.empty();
        }
        List<PostgresColumn> keyColumns =
                Arrays.stream(key).mapToObj(columns::get).toList();
        if (key.length > 0 && keyColumns.stream().allMatch(PostgresColumn::sortable)) {
            return Optional.of(
                    index(keyColumns.stream().map(PostgresColumn::quoted).collect(joining(", "))));
        }
        List<String> hashable = table.columns().values().stream()
                .filter(column -> column.hashable() && (shape.keys().trusted() ? keyColumns : columns).contains(column))
                .filter(column -> !column.column().name().equals(shape.deletedColumn()))
                .limit(MOST_HASHED)
                .map(PostgresColumn::quoted)
                .toList();
        return hashable.isEmpty() ? Optional.empty() : Optional.of(index(PostgresIndex.hashOf(hashable.stream())));
    }

    private String index(String elements) {
        return "CREATE INDEX ON " + table.quoted() + " (" + elements + ')';
    }

    @Override
    public Optional<Refusal> explain(SQLException failure, Row row) throws SQLException {
        return new PostgresRefusals(sql, table, columns).explain(failure, row);
    }

    private Search search(BitSet unsent) {
        return searches.computeIfAbsent(unsent, unused -> Search.plan(table, shape, pruning, unsent));
    }
}

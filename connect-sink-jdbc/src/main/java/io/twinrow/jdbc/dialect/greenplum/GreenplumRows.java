package io.twinrow.jdbc.dialect.greenplum;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.twinrow.common.Groups;
import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Row;
import io.twinrow.common.rows.Results;
import io.twinrow.jdbc.dialect.Applier;
import io.twinrow.jdbc.dialect.ForwardingRows;
import io.twinrow.jdbc.dialect.Index;
import io.twinrow.jdbc.dialect.Obstacles;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.dialect.Rows;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.dialect.postgres.Clauses;
import io.twinrow.jdbc.dialect.postgres.PostgresColumn;
import io.twinrow.jdbc.dialect.postgres.PostgresTable;
import io.twinrow.jdbc.dialect.postgres.Quoting;
import io.twinrow.jdbc.schema.OwnNames;
import io.twinrow.jdbc.schema.TargetColumn;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Sets of rows, copied into a staging table and joined. What finds no row is left to PostgreSQL's dialect. */
final class GreenplumRows extends Applier<Address> implements ForwardingRows {
    private final Sql sql;

    private final PostgresTable table;
    private final Policy policy;
    private final Rows postgres;
    private final List<PostgresColumn> columns;
    private final List<String> names;
    private final Set<String> joined = new HashSet<>();

    private long loaded;
    private long analyzed;

    GreenplumRows(Sql sql, RowShape shape, PostgresTable table, Policy policy, Rows postgres) {
        super(shape);
        this.sql = sql;
        this.table = table;
        this.policy = policy;
        this.postgres = postgres;
        names = shape.columns().stream().map(TargetColumn::name).toList();
        columns = table.columnsOf(shape);
        joined.addAll(policy.columns());
        Arrays.stream(shape.keys().enforced()).mapToObj(names::get).forEach(joined::add);
    }

    @Override
    public Rows underlying() {
        return postgres;
    }

    @Override
    public int insert(List<Row> rows) throws SQLException {
        int inserted = postgres.insert(rows);
        loaded += inserted;
        // Changes are joined to a staged copy while it grows from nothing.
        if (loaded > 2 * analyzed && OwnNames.isOwn(shape.table().id())) {
            sql.execute("ANALYZE " + table.quoted());
            analyzed = loaded;
        }
        return inserted;
    }

    @Override
    protected int updateMatches(List<Match<Address>> matches) throws SQLException {
        int total = 0;
        for (List<Match<Address>> group :
                Groups.of(matches, one -> List.of(nulls(one.image()), moves(one.image(), one.values())))) {
            total += moves(group.get(0).image(), group.get(0).values()) ? move(group) : updateInPlace(group);
        }
        return total;
    }

    @Override
    protected int deleteMatches(List<Match<Address>> matches) throws SQLException {
        int total = 0;
        for (List<Match<Address>> group : Groups.of(matches, one -> nulls(one.image()))) {
            Staging staging = stageMatches(group);
            total += delete(staging, staging.load(sql, policy));
        }
        return total;
    }

    private int delete(Staging staging, String staged) throws SQLException {
        return sql.update("DELETE FROM " + table.own() + " t USING " + staged + " WHERE " + staging.condition());
    }

    /** Distribution columns are left out, or the server would plan for rows that change segments. */
    private int updateInPlace(List<Match<Address>> matches) throws SQLException {
        Staging staging = stageMatches(matches);
        Map<String, String> assigned = stageValues(staging, matches, policy.columns());
        String staged = staging.load(sql, policy);
        if (assigned.isEmpty()) {
            return sql.query("SELECT count(*)" + from(staging, staged), row -> row.getInt(1))
                    .get(0);
        }
        String assignments = assigned.entrySet().stream()
                .map(one -> Quoting.name(one.getKey()) + " = " + one.getValue())
                .collect(joining(", "));
        return sql.update("UPDATE " + table.own() + " t SET " + assignments + " FROM " + staged + " WHERE "
                + staging.condition());
    }

    /** A delete plus an insert. The new rows are built from the old, so unsent values and the target's own columns survive. */
    private int move(List<Match<Address>> matches) throws SQLException {
        Staging staging = stageMatches(matches);
        Map<String, String> assigned = stageValues(staging, matches, List.of());
        String staged = staging.load(sql, policy);
        Map<String, String> types = new LinkedHashMap<>();
        table.description().columns().stream()
                .filter(column -> column.access() != TargetColumn.Access.GENERATED)
                .forEach(column -> types.put(column.name(), column.sqlType()));
        String moving =
                TemporaryTable.open(sql, "moving", types, policy.columns()).name();
        String newRow = types.keySet().stream()
                .map(name -> assigned.getOrDefault(name, table.column(name).stored()))
                .collect(joining(", "));
        int built = sql.update("INSERT INTO " + moving + " SELECT " + newRow + from(staging, staged));
        if (delete(staging, staged) != built) {
            throw Obstacles.changedMeanwhile(shape.table().id());
        }
        return sql.update("INSERT INTO " + table.quoted() + " (" + Quoting.names(types.keySet())
                + ") OVERRIDING SYSTEM VALUE SELECT * FROM " + moving);
    }

    /** Whether a distribution column may change. */
    private boolean moves(Row image, Row values) {
        return IntStream.range(0, values.size())
                .filter(i -> values.isSent(i) && policy.columns().contains(names.get(i)))
                .anyMatch(i -> !image.isSent(i) || !Objects.equals(image.get(i), values.get(i)));
    }

    @Override
    protected boolean needsNoLocating(List<Row> images, List<Row> values) {
        return hasUniqueKey(images.get(0))
                && IntStream.range(0, images.size()).noneMatch(i -> moves(images.get(i), values.get(i)));
    }

    @Override
    protected Map<Row, List<Address>> locate(Map<Row, Integer> limits) throws SQLException {
        if (policy.replicated()) {
            throw new ReplicationException(
                    shape.table().id(),
                    "it is replicated and its changes have no primary key, so equal rows cannot be told apart",
                    "run ALTER TABLE " + table.quoted() + " SET DISTRIBUTED RANDOMLY, and restart the task");
        }
        Map<Row, List<Address>> found = new HashMap<>();
        for (List<Row> images : Groups.of(List.copyOf(limits.keySet()), this::nulls)) {
            Staging staging = stage(images);
            staging.add("i", "integer", Integer::toString);
            staging.add("copies", "integer", row -> String.valueOf(limits.get(images.get(row))));
            sql.query(
                    "SELECT i, segment, part, place FROM (SELECT s.i, s.copies, t.gp_segment_id AS segment, t.tableoid AS part,"
                            + " t.ctid AS place, row_number() OVER (PARTITION BY s.i) AS n"
                            + from(staging, staging.load(sql, policy)) + ") m WHERE n <= copies",
                    row -> found.computeIfAbsent(images.get(row.getInt(1)), unused -> new ArrayList<>(1))
                            .add(new Address(row.getString(2), row.getString(3), row.getString(4))));
        }
        return found;
    }

    /** A replicated table has no addresses, but can be counted. */
    @Override
    public int[] count(List<Row> all) throws SQLException {
        Map<Row, Integer> counts = new HashMap<>();
        for (List<Row> images : Groups.of(all, this::nulls)) {
            Staging staging = stage(images);
            staging.add("i", "integer", Integer::toString);
            sql.query(
                            "SELECT s.i, least(count(*), 2)" + from(staging, staging.load(sql, policy))
                                    + " GROUP BY s.i",
                            row -> Map.entry(images.get(row.getInt(1)), row.getInt(2)))
                    .forEach(count -> counts.put(count.getKey(), count.getValue()));
        }
        return all.stream().mapToInt(image -> counts.getOrDefault(image, 0)).toArray();
    }

    @Override
    public Optional<Row> read(Row image) throws SQLException {
        Staging staging = stage(List.of(image));
        String texts = PostgresColumn.texts(columns);
        return sql
                .query(
                        "SELECT " + texts + from(staging, staging.load(sql, policy)) + Clauses.newestFirst(shape)
                                + " LIMIT 1",
                        Results::row)
                .stream()
                .findFirst();
    }

    /** One pass of every segment over its own rows serves a whole batch, and an index would slow every load. */
    @Override
    public Optional<String> missingIndex() {
        return Optional.empty();
    }

    private Staging stage(List<Row> images) {
        return new Staging(columns, images, joined, Clauses.live(shape.deletedColumn()));
    }

    private Staging stageMatches(List<Match<Address>> matches) {
        Staging staging = stage(matches.stream().map(Match::image).toList());
        if (matches.get(0).address() != null) {
            staging.addAddresses(
                    matches.stream().map(one -> requireNonNull(one.address())).toList());
        }
        return staging;
    }

    /** Returns the expression for each column that is to be set. */
    private Map<String, String> stageValues(Staging staging, List<Match<Address>> matches, List<String> except) {
        Map<String, String> assigned = new LinkedHashMap<>();
        for (int i : IntStream.range(0, names.size()).toArray()) {
            if (matches.get(0).values().isSent(i) && !except.contains(names.get(i))) {
                assigned.put(
                        names.get(i),
                        staging.addNew(
                                i,
                                columns.get(i),
                                row -> matches.get(row).values().get(i)));
            }
        }
        if (shape.timestampColumn() != null) {
            assigned.put(shape.timestampColumn(), Clauses.NOW_MS);
        }
        return assigned;
    }

    private String from(Staging staging, String staged) {
        return " FROM " + staged + " JOIN " + table.own() + " t ON " + staging.condition();
    }

    private boolean hasUniqueKey(Row image) {
        Set<String> known = Arrays.stream(sent(image)).mapToObj(names::get).collect(toSet());
        return Index.choose(table.indexes(), shape, known).filter(Index::unique).isPresent();
    }

    /** {@code =} finds no NULL, so images share a statement only if this is equal for them. */
    private BitSet nulls(Row image) {
        var nulls = new BitSet();
        for (int i = 0; i < names.size(); i++) {
            nulls.set(i, image.isSent(i) && image.get(i) == null && joined.contains(names.get(i)));
        }
        return nulls;
    }
}

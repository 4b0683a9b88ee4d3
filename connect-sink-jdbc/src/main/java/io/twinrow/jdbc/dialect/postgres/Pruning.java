package io.twinrow.jdbc.dialect.postgres;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.change.Row;
import io.twinrow.common.value.ArrayText;
import io.twinrow.jdbc.dialect.Sql;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps most of a table's partitions out of a statement's plan, where each costs time for every row. Statements still name
 * the whole table, so grants, triggers and rows that move are as ever.
 *
 * <p>Invariant: a {@link #clause} is true of every row that equals one of its images, so it can cost time but never a match.
 *
 * @param keys the places in a row of the columns that the table is partitioned by, its own first; empty for no pruning
 * @param modulus of the table's own partitions, if they are by hash
 * @param bounds where they begin, as a sorted array, if they are by range and have none of their own
 */
record Pruning(Sql sql, List<PostgresColumn> columns, List<Integer> keys, int modulus, Optional<String> bounds) {
    /** With fewer partitions, one statement for all rows is as quick. */
    private static final int MANY_PARTITIONS = 128;

    /** Planning takes each value to each partition, so a statement has few values. */
    private static final int VALUES = 32;

    /**
     * Or else it has one range of them, over few partitions. Starting a statement costs the server time by the square of
     * all the table's partitions, so statements should be no smaller than need be.
     */
    private static final int SPAN = 64;

    private static final int MOST_LISTED = 256;
    private static final long DEFAULT_COLLATION = 100;

    /** The server prunes by a key's first column alone, unless several are hashed together. */
    private static final String KEYS = """
            SELECT attname, min(level), max(CASE WHEN level = 0 AND partstrat = 'h' THEN (
              SELECT substring(pg_get_expr(relpartbound, oid), 'modulus ([0-9]+)')::int FROM pg_class
              WHERE oid = (SELECT inhrelid FROM pg_inherits WHERE inhparent = relid LIMIT 1)) END)
            FROM pg_partition_tree(?::oid) JOIN pg_partitioned_table ON partrelid = relid AND (partstrat <> 'h' OR partnatts = 1)
            JOIN pg_attribute ON attrelid = relid AND attnum = partattrs[0]
            WHERE NOT isleaf AND (SELECT count(*) FROM pg_partition_tree(?::oid)) > ? GROUP BY 1 ORDER BY 2""";

    /** It passes over bounds with a backslash, which a setting may have doubled. */
    private static final String BOUNDS = """
            SELECT array_agg(bound ORDER BY bound)::text FROM (
                SELECT relkind, %s AS bound FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid, regexp_match(
                    pg_get_expr(relpartbound, 0), '^FOR VALUES FROM [(](?:''((?:[^'']|'''')*)''|([0-9][0-9.]*))[,)]') found
                WHERE inhparent = ?::oid AND strpos(coalesce(found[1], found[2]), chr(92)) = 0) parts
            HAVING bool_and(relkind <> 'p')""";

    /** The remainder by which the server chooses a partition. It only sorts rows here. */
    private static final String REMAINDER =
            "(hash_record_extended(ROW(v), 8816678312871386365) + 5305509591434766563::numeric + 2::numeric ^ 64) % (2::numeric ^ 64) % ";

    private record Key(int place, int level, int modulus) {}

    /** A value's rank in the order of the partitions. Those that are known to share a partition share theirs. */
    private record Ranked(@Nullable String value, int rank) {}

    static Pruning of(Sql sql, PostgresTable table, List<PostgresColumn> columns) throws SQLException {
        List<Key> keys = !table.partitioned()
                ? List.of()
                : sql
                        .query(
                                KEYS,
                                row -> new Key(
                                        columns.indexOf(table.columns().get(row.getString(1))),
                                        row.getInt(2),
                                        row.getInt(3)),
                                table.oid(),
                                table.oid(),
                                MANY_PARTITIONS)
                        .stream()
                        .filter(key -> key.place >= 0 && columns.get(key.place).sortable())
                        .toList();
        if (keys.isEmpty() || keys.get(0).level > 0) {
            return new Pruning(sql, columns, List.of(), 0, Optional.empty());
        }
        PostgresColumn first = columns.get(keys.get(0).place);
        String query = BOUNDS.formatted(first.cast("coalesce(replace(found[1], '''''', ''''), found[2])"));
        return new Pruning(
                sql,
                columns,
                keys.stream().map(Key::place).toList(),
                keys.get(0).modulus,
                // An enum is not hashable, and its labels can be renamed.
                first.hashable() && sortsAsItsValuesDo(first)
                        ? sql.texts(query, table.oid()).stream().findFirst()
                        : Optional.empty());
    }

    private static boolean sortsAsItsValuesDo(PostgresColumn column) {
        return column.collation() == 0 || column.collation() == DEFAULT_COLLATION;
    }

    boolean appliesTo(Row image) {
        return !keys.isEmpty() && image.isSent(keys.get(0));
    }

    /**
     * The items in parts that each lie in few partitions.
     *
     * @param scans whether each statement reads all of its partitions, so that no two may share one
     */
    <T> List<List<T>> cut(List<T> items, Function<T, Row> image, boolean scans) throws SQLException {
        if (items.size() <= VALUES || !appliesTo(image.apply(items.get(0))) || (scans && modulus == 0)) {
            return List.of(items);
        }
        Map<@Nullable String, List<T>> byValue = new HashMap<>();
        items.forEach(item -> byValue.computeIfAbsent(image.apply(item).get(keys.get(0)), unused -> new ArrayList<>())
                .add(item));
        List<List<T>> parts = new ArrayList<>();
        List<T> part = new ArrayList<>();
        int values = 0;
        int firstRank = 0;
        int rank = 0;
        for (Ranked next : sorted(new ArrayList<>(byValue.keySet()))) {
            values++;
            for (T item : requireNonNull(byValue.get(next.value))) {
                firstRank = part.isEmpty() ? next.rank : firstRank;
                boolean narrow = bounds.isPresent() && next.rank - firstRank < SPAN;
                boolean full = !narrow && (keys.size() > 1 ? part.size() >= VALUES : values > VALUES);
                if (full && (!scans || next.rank != rank)) {
                    parts.add(part);
                    part = new ArrayList<>();
                    values = 1;
                    firstRank = next.rank;
                }
                part.add(item);
                rank = next.rank;
            }
        }
        parts.add(part);
        return parts;
    }

    /**
     * What to add to the condition that joins one part's images {@code s} to the table {@code t}.
     *
     * <p>It makes {@code t} look small, which would tempt the planner to read {@code t} first and all images for each of
     * its rows. So an alternative that is never true keeps indexes from serving it, and two tests that are always true make
     * {@code s} look like one row.
     */
    String clause(Staging staging, List<Row> images, boolean scans) throws SQLException {
        if (!appliesTo(images.get(0))) {
            return "";
        }
        var clause = new StringBuilder(scans ? "" : " AND sign(s.i) = 1 AND sign(-s.i) = -1");
        for (int key : keys.stream().filter(images.get(0)::isSent).toList()) {
            PostgresColumn column = columns.get(key);
            List<@Nullable String> values = new ArrayList<>(images.stream()
                    .map(image -> image.get(key))
                    .filter(Objects::nonNull)
                    .distinct()
                    .toList());
            String stored = column.stored();
            String orNull = images.stream().anyMatch(image -> image.isNull(key)) ? " OR " + stored + " IS NULL" : "";
            boolean first = key == keys.get(0);
            if (values.size() <= (bounds.isPresent() && !scans ? VALUES : MOST_LISTED) || (first && modulus > 0)) {
                clause.append(" AND (%1$s = ANY (%2$s) OR %1$s = ALL ('{NULL}')%3$s)"
                        .formatted(stored, bind(staging, column, values), orNull));
            } else if (first && sortsAsItsValuesDo(column)) {
                List<@Nullable String> order = new ArrayList<>();
                sorted(values).forEach(ranked -> order.add(ranked.value));
                clause.append(" AND (%1$s >= ALL (%2$s) AND %1$s <= ALL (%3$s)%4$s)"
                        .formatted(
                                stored,
                                bind(staging, column, order.subList(0, 1)),
                                bind(staging, column, order.subList(order.size() - 1, order.size())),
                                orNull));
            }
        }
        return clause.toString();
    }

    private List<Ranked> sorted(List<@Nullable String> values) throws SQLException {
        String array = columns.get(keys.get(0)).cast("?") + "[]";
        String order = modulus == 0 ? "v" : REMAINDER + modulus;
        String rank = bounds.isPresent()
                ? "coalesce(width_bucket(v, " + array + "), " + Integer.MAX_VALUE + ')'
                : "dense_rank() OVER (ORDER BY " + order + ')';
        return sql.query(
                "SELECT i, %s FROM unnest(%s) WITH ORDINALITY k (v, i) ORDER BY %s".formatted(rank, array, order),
                row -> new Ranked(values.get(row.getInt(1) - 1), row.getInt(2)),
                Stream.concat(bounds.stream(), Stream.of(ArrayText.format(values)))
                        .map(Pruning::constant)
                        .toArray());
    }

    private static String bind(Staging staging, PostgresColumn column, List<@Nullable String> values) {
        return column.cast(staging.bind(constant(ArrayText.format(values)))) + "[]";
    }

    /** It has no type of its own, since a cast from text would not be done before planning. */
    private static Sql.Parameter constant(String array) {
        return (statement, index) -> statement.setObject(index, array, Types.OTHER);
    }
}

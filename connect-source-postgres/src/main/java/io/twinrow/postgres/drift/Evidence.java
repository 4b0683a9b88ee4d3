package io.twinrow.postgres.drift;

import static java.util.stream.Collectors.joining;

import io.twinrow.common.change.Row;
import io.twinrow.common.rows.Results;
import io.twinrow.postgres.catalog.Leaf;
import io.twinrow.postgres.server.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Asks for what the catalog's present state cannot tell. Each answer is a proof or none, and never a sample's likelihood.
 *
 * <p>A horizon is a transaction number: all that has happened since some look at the catalog was done by that
 * transaction or by later ones. 0 is none.
 */
public final class Evidence {
    /** How far to look for a proof. */
    private static final int MOST_ROWS = 20_000;

    /** The transactions of other databases do not count. */
    private static final String HORIZON = """
            SELECT xid FROM (
                SELECT pg_snapshot_xmax(pg_current_snapshot())::xid
                UNION ALL SELECT backend_xid FROM pg_stat_activity WHERE datname = current_database() AND backend_xid IS NOT NULL
                UNION ALL SELECT transaction FROM pg_prepared_xacts WHERE database = current_database()
            ) running (xid) ORDER BY age(xid) DESC LIMIT 1""";

    /** A column's type is altered when an enum or a composite that it holds is. */
    private static final String ALTERED = """
            SELECT a.attnum FROM pg_attribute a, (SELECT age(?::xid)) h (age)
            WHERE a.attrelid = ?::oid AND a.attnum > 0 AND (age(a.xmin) BETWEEN 0 AND h.age OR a.atttypid >= 16384 AND EXISTS (
                WITH RECURSIVE part (type) AS (
                    SELECT a.atttypid
                    UNION
                    SELECT held FROM part JOIN pg_type t ON t.oid = type, unnest(ARRAY[t.typbasetype, t.typelem]
                        || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0)) held
                    WHERE held >= 16384)
                SELECT FROM part JOIN pg_enum e ON e.enumtypid = type WHERE age(e.xmin) BETWEEN 0 AND h.age
                UNION ALL
                SELECT FROM part JOIN pg_type t ON t.oid = type JOIN pg_attribute m ON m.attrelid = t.typrelid
                WHERE age(m.xmin) BETWEEN 0 AND h.age))""";

    private static final String FIRST_ROW = """
            SELECT c.relfilenode, c.xmin, r.xmin IS NULL, c.reltuples = 0 AND pg_stat_get_tuples_inserted(c.oid) = 0,
                r.xmin = c.xmin AND r.cmin::text::bigint <= c.cmin::text::bigint,
                age(r.xmin) > age(c.xmin) AND c.relhastriggers AND age(c.relfrozenxid) >= age(r.xmin)
                AND EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_repack')
                AND EXISTS (SELECT FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid WHERE i.indrelid = c.oid AND x.xmin = c.xmin)
            FROM pg_class c LEFT JOIN (SELECT xmin, cmin FROM ONLY %s LIMIT 1) r ON true WHERE c.oid = ?::oid""";

    private final Session session;

    /**
     * What a leaf's storage shows of how it was made.
     *
     * @param altered the transaction that last changed the leaf's entry in the catalog
     * @param unused whether it has never had a row
     * @param rewritten whether that change wrote the rows, as an ALTER does
     * @param repacked whether the rows were written before it, by pg_repack. That leaves the trace of its trigger, swaps the indexes
     *     too, which a later ALTER would not, and freezes nothing, as a later VACUUM FULL would
     */
    record Storage(long file, long altered, boolean empty, boolean unused, boolean rewritten, boolean repacked) {}

    public Evidence(Session session) {
        this.session = session;
    }

    /** For a look at the catalog that follows this call. */
    public long horizon() throws SQLException {
        return Long.parseLong(session.text(HORIZON));
    }

    /** Tells the columns that may have been altered since the horizon, by their numbers. */
    public IntPredicate alteredSince(long table, long horizon) throws SQLException {
        return horizon == 0
                ? number -> true
                : Set.copyOf(session.query(ALTERED, row -> row.getInt(1), horizon, table))::contains;
    }

    public boolean hasRows(Leaf leaf) throws SQLException {
        return briefly(() -> !session.isEmpty("ONLY " + Session.quote(leaf.id())));
    }

    /**
     * Some values of a row that was written before the horizon. An ALTER that rewrites a table stamps every row with its
     * own transaction, while VACUUM FULL and CLUSTER keep the stamps. So one such row proves that no ALTER has.
     */
    Optional<Row> oldRow(Leaf leaf, long horizon, List<String> columns) throws SQLException {
        String values = columns.stream()
                .map(column ->
                        "CASE num_nulls(%1$s) WHEN 0 THEN format('%%s', %1$s) END".formatted(Session.quote(column)))
                .collect(joining(", "));
        String names =
                columns.stream().map(column -> ", " + Session.quote(column)).collect(joining());
        String query = "SELECT " + values + " FROM (SELECT xmin" + names + " FROM ONLY " + Session.quote(leaf.id())
                + " LIMIT " + MOST_ROWS + ") s WHERE age(s.xmin) > age(?::xid) LIMIT 1";
        return horizon == 0
                ? Optional.empty()
                : briefly(() -> session.query(query, Results::row, horizon)).stream()
                        .findFirst();
    }

    Optional<Storage> storage(Leaf leaf) throws SQLException {
        return briefly(() -> session.query(
                        FIRST_ROW.formatted(Session.quote(leaf.id())),
                        row -> new Storage(
                                row.getLong(1),
                                row.getLong(2),
                                row.getBoolean(3),
                                row.getBoolean(4),
                                row.getBoolean(5),
                                row.getBoolean(6)),
                        leaf.oid()))
                .stream()
                .findFirst();
    }

    /** The stream waits meanwhile. The rows' snapshot must follow the lock, or a rewrite would hide them. */
    private <T> T briefly(Session.Work<T> work) throws SQLException {
        return session.inTransaction(() -> {
            session.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '100ms'");
            return work.run();
        });
    }
}

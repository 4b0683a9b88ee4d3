package io.twinrow.postgres.drift;

import io.twinrow.postgres.catalog.Leaf;
import io.twinrow.postgres.server.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Asks a leaf's rows what the catalog cannot tell. Each question reads a bounded number of them. */
final class RowEvidence {
    private static final int SAMPLE = 100_000;
    private static final Duration WRITER_WAIT = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofMillis(20);

    private final Session session;

    RowEvidence(Session session) {
        this.session = session;
    }

    boolean hasRows(Leaf leaf) throws SQLException {
        return !session.isEmpty("ONLY " + Session.quote(leaf.id()));
    }

    /**
     * Whether the transaction that created and attached a partition filled it in between. A transaction that is
     * changing a row has overwritten its {@code cmin}, so such a row counts only if it is still there after a wait.
     */
    boolean filledBeforeAttach(Leaf leaf) throws SQLException {
        String untouched = "SELECT DISTINCT s.m = '0'::xid FROM " + sample(leaf, "xmin AS x, xmax AS m, cmin AS c")
                + " JOIN pg_inherits i ON i.xmin = s.x"
                + " WHERE i.inhrelid = ?::oid AND s.c::text::bigint < i.cmin::text::bigint";
        long deadline = System.nanoTime() + WRITER_WAIT.toNanos();
        while (true) {
            List<Boolean> early = session.query(untouched, row -> row.getBoolean(1), leaf.oid());
            if (early.isEmpty() || early.contains(true) || System.nanoTime() - deadline > 0) {
                return !early.isEmpty();
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    /** A rewriting ALTER stamps every row with its transaction. VACUUM FULL and CLUSTER keep the rows' stamps. */
    boolean writtenBy(Leaf leaf, long transaction) throws SQLException {
        return session.test(
                "SELECT EXISTS (SELECT FROM " + sample(leaf, "xmin AS x") + " WHERE s.x = ?::xid)", transaction);
    }

    /** Up to two of a column's values in the rows that were not written since the leaf was last altered; NULL first. */
    List<Optional<String>> untouchedValues(Leaf leaf, String column) throws SQLException {
        return session.query(
                "SELECT DISTINCT CASE num_nulls(s.v) WHEN 0 THEN format('%s', s.v) END COLLATE \"C\" FROM "
                        + sample(leaf, "xmin AS x, " + Session.quote(column) + " AS v")
                        + " WHERE age(s.x) >= age(?::xid) ORDER BY 1 NULLS FIRST LIMIT 2",
                row -> Optional.ofNullable(row.getString(1)),
                leaf.version());
    }

    private static String sample(Leaf leaf, String columns) {
        return "(SELECT " + columns + " FROM ONLY " + Session.quote(leaf.id()) + " LIMIT " + SAMPLE + ") s";
    }
}

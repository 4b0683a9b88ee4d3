package io.twinrow.postgres.tracking;

import io.twinrow.common.version.VersionKey;
import io.twinrow.postgres.server.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/**
 * Forgets old deletes, a few at a time.
 *
 * <p>Invariant: the newest version that it has forgotten is kept, in the same transaction. So a sink can tell whether a
 * change might have lost to a tombstone that is gone.
 */
final class Purge {
    private static final Duration INTERVAL = Duration.ofHours(1);
    private static final int BATCH = 10_000;

    /** A key that has had a stamp set aside needs only its newest row. */
    private static final String SUPERSEDED = """
            DELETE FROM twinrow.row_version WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM twinrow.row_version v
                WHERE (table_id, row_key) IN (SELECT table_id, row_key FROM twinrow.row_version WHERE aside <> 0)
                    AND %s FOR UPDATE SKIP LOCKED))""".formatted(Tracking.IS_SUPERSEDED);

    private static final String TOMBSTONES = """
            WITH gone AS (
                DELETE FROM twinrow.row_version WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM twinrow.row_version WHERE deleted AND stamped_at < twinrow.clock() - ?::bigint
                    LIMIT ?::integer FOR UPDATE SKIP LOCKED))
                RETURNING table_id, stamped_at),
            remembered AS (
                INSERT INTO twinrow.row_version AS v SELECT table_id, ?, max(stamped_at), '', false FROM gone GROUP BY 1
                ON CONFLICT (table_id, row_key, aside)
                DO UPDATE SET stamped_at = greatest(v.stamped_at, excluded.stamped_at))
            SELECT count(*) FROM gone""";

    /** Not at once: the log may still hold their last changes. */
    private static final String DROPPED_TABLES = """
            SELECT relation::oid FROM twinrow.tracked_table
            WHERE CASE WHEN NOT EXISTS (SELECT FROM pg_class WHERE oid = relation) THEN NOT EXISTS (
                SELECT FROM twinrow.row_version WHERE table_id = id AND stamped_at >= twinrow.clock() - ?::bigint) END""";

    private final Session session;
    private final long retentionMicros;
    private Instant due = Instant.MIN;

    Purge(Session session, Duration retention) {
        this.session = session;
        retentionMicros = TimeUnit.MICROSECONDS.convert(retention);
    }

    void runIfDue() throws SQLException {
        if (Instant.now().isBefore(due)) {
            return;
        }
        session.execute(SUPERSEDED);
        if (Integer.parseInt(session.text(TOMBSTONES, retentionMicros, BATCH, VersionKey.PURGED)) == BATCH) {
            return;
        }
        for (long oid : session.query(DROPPED_TABLES, row -> row.getLong(1), retentionMicros)) {
            session.execute("CALL twinrow.untrack(" + oid + "::oid)");
        }
        due = Instant.now().plus(INTERVAL);
    }
}

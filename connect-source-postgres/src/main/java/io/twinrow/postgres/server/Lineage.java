package io.twinrow.postgres.server;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.postgres.pgoutput.Message;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which log the source has read. A position alone does not say: after a failover or a restore the server writes other
 * transactions at the same positions, and would send on from there without a word.
 *
 * <p>Invariant: of the transactions that the slot sends, the last before the source's position is the one noted here,
 * unless that one lies beyond the position. It belongs in every offset, as {@link #text}.
 */
public final class Lineage {
    private static final Logger LOG = LoggerFactory.getLogger(Lineage.class);

    /** In the place of a commit's time: none has been read from this position on. */
    private static final long NO_COMMIT = 0;

    /** The prefix of the messages by which a task says that it begins to read, and that it has stopped. */
    private static final String READER = "twinrow.reader";

    private static final String BEGAN = "began ";
    private static final String STOPPED = "stopped ";

    private @Nullable Server server;
    private long commitLsn;
    private long commitTimeMs;

    /** Whether nothing beyond this can have been sent that a promoted standby would lack. A killed task's offset may be a minute old. */
    private boolean complete;

    /** Whether this task has been the reader, and so knows all that was sent. */
    private boolean own;

    /** Whether the server holds each commit back until its standbys have it. */
    private boolean waitsForStandbys;

    /** Commits up to here may have been sent before it began to. */
    private long unheldUpTo;

    /** One run of a server. */
    private record Server(long timeline, long startedMs) {}

    /** Reads {@link #text}. With empty text, the first server that it meets is taken on trust. */
    public static Lineage parse(String text) {
        var lineage = new Lineage();
        if (!text.isEmpty()) {
            String[] parts = text.split(" ", -1);
            if (parts.length != 5) {
                throw new IllegalArgumentException("'" + text + "' is no lineage");
            }
            lineage.server = new Server(Long.parseLong(parts[0]), Long.parseLong(parts[1]));
            lineage.commitLsn = Lsn.parse(parts[2]);
            lineage.commitTimeMs = Long.parseLong(parts[3]);
            lineage.complete = Boolean.parseBoolean(parts[4]);
        }
        return lineage;
    }

    public String text() {
        return server == null
                ? ""
                : server.timeline() + " " + server.startedMs() + ' ' + Lsn.format(commitLsn) + ' ' + commitTimeMs + ' '
                        + complete;
    }

    /** Notes that the server is out of reach, so that nothing more is read from it. Tells whether that is news. */
    public boolean cutOff() {
        boolean news = own && !complete;
        complete |= own;
        return news;
    }

    public static boolean waitsForStandbys(Session session) throws SQLException {
        return !session.text("SELECT coalesce(current_setting('synchronized_standby_slots', true), '')")
                .isEmpty();
    }

    /**
     * Notes that setting, which a reload changes under a running stream.
     *
     * @param serverLsn the end of the log, taken after the setting
     */
    public void noteStandbys(boolean waits, long serverLsn, long readLsn) {
        unheldUpTo = waitsForStandbys ? unheldUpTo : serverLsn;
        waitsForStandbys = waits;
        complete = waits && readLsn >= unheldUpTo;
    }

    /** Says in the log that the task has stopped: a standby that has this has all that the task read. */
    public static void signOff(Session session, PostgresSourceConfig config) throws SQLException {
        session.waitBriefly();
        session.say(READER, STOPPED + config.slotName());
    }

    /** Notes a transaction that the stream has begun to send. */
    void saw(Message.Begin begin) {
        if (begin.commitLsn() >= commitLsn) {
            commitLsn = begin.commitLsn();
            commitTimeMs = begin.commitTimeMs();
        }
    }

    /**
     * Proves that a server's log holds what was read, and nothing else before the position. Then it follows that server.
     *
     * @param session a replication connection that does not stream yet
     * @param lsn where the stream is to start
     * @param reach the furthest position that anything sent depends on, such as a copy's snapshot
     */
    void verify(Session session, PostgresSourceConfig config, long lsn, long reach) throws SQLException {
        var now = new Server(
                session.query("IDENTIFY_SYSTEM", row -> row.getLong("timeline")).get(0),
                Long.parseLong(session.text("SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint")));
        long read = commitTimeMs == NO_COMMIT ? lsn : Math.max(lsn, commitLsn + 1);
        if (server == null) {
            commitLsn = lsn;
        } else if (!server.equals(now)) {
            if (server.timeline() != now.timeline()) {
                requireAncestor(session, config, server.timeline(), now.timeline(), Math.max(read, reach));
            }
            requireSameCommits(session, config, read);
        }
        server = now;
        own = true;
        waitsForStandbys = waitsForStandbys(session);
        unheldUpTo = 0;
        complete = waitsForStandbys;
        session.say(READER, BEGAN + config.slotName());
    }

    private void requireAncestor(Session session, PostgresSourceConfig config, long ours, long current, long reach)
            throws SQLException {
        OptionalLong end = OptionalLong.empty();
        if (current > ours) {
            try {
                end = endOf(
                        ours,
                        session.query("TIMELINE_HISTORY " + current, row -> row.getString("content"))
                                .get(0));
            } catch (SQLException e) {
                if (!"58P01".equals(e.getSQLState()) && !"0A000".equals(e.getSQLState())) {
                    throw e;
                }
                LOG.warn("The server has no history of timeline {}, so only its last commits are compared", current, e);
                return;
            }
        }
        if (end.isEmpty()) {
            throw diverged(
                    config,
                    "it is on timeline " + current + ", which does not descend from timeline " + ours
                            + " that the source has read");
        }
        if (end.getAsLong() < reach) {
            throw diverged(
                    config,
                    "its timeline " + current + " left timeline " + ours + " at " + Lsn.format(end.getAsLong())
                            + ", but the source has read up to " + Lsn.format(reach)
                            + ": it was restored, or is a standby that was behind at a failover");
        }
        if (!own && !complete && !hasSignedOff(session, config, end.getAsLong())) {
            throw new ReplicationException(
                    "Database " + config.getString(SourceOptions.DBNAME),
                    "it was promoted to timeline " + current + " at " + Lsn.format(end.getAsLong())
                            + ", and the source's last task ended in the same outage, perhaps after it had sent later commits. Targets may hold changes that the database lacks",
                    "if you know that the standby had every commit, stop the connector, take the field lineage out of its offset, and resume it. Otherwise "
                            + Finding.RESET);
        }
    }

    private static boolean hasSignedOff(Session session, PostgresSourceConfig config, long before) throws SQLException {
        String last = "";
        for (Message message : Slot.peek(session, config, 'M', before)) {
            if (message instanceof Message.Logical said
                    && said.prefix().equals(READER)
                    && said.content().endsWith(" " + config.slotName())) {
                last = said.content();
            }
        }
        return last.startsWith(STOPPED);
    }

    /** Each line of a history names an ancestor and the position at which it was left. */
    private static OptionalLong endOf(long timeline, String history) {
        return history.lines()
                .map(line -> line.strip().split("\\s+", -1))
                .filter(fields -> fields.length > 1 && fields[0].equals(Long.toString(timeline)))
                .mapToLong(fields -> Lsn.parse(fields[1]))
                .findFirst();
    }

    /** A restore of the files keeps the timeline, and the slot. What that slot has released is common past. */
    private void requireSameCommits(Session session, PostgresSourceConfig config, long read) throws SQLException {
        long released =
                Slot.find(session, config.slotName()).map(Slot::confirmed).orElse(read);
        if (released >= read) {
            return;
        }
        List<Map.Entry<Long, Long>> found = Slot.peek(session, config, 'B', read).stream()
                .map(Message.Begin.class::cast)
                .filter(begin -> begin.commitLsn() >= commitLsn && begin.commitLsn() < read)
                .map(begin -> Map.entry(begin.commitLsn(), begin.commitTimeMs()))
                .toList();
        boolean replayed = commitTimeMs != NO_COMMIT && commitLsn >= released;
        if (!found.equals(replayed ? List.of(Map.entry(commitLsn, commitTimeMs)) : List.of())) {
            throw diverged(
                    config,
                    "its log before " + Lsn.format(read) + " is not the one that the source has read: it was restored,"
                            + " or is a standby that was behind at a failover");
        }
    }

    private static ReplicationException diverged(PostgresSourceConfig config, String cause) {
        return new ReplicationException(
                "Database " + config.getString(SourceOptions.DBNAME),
                cause + ". Targets may hold changes that it lacks",
                "save those from a target if you need them, and " + Finding.RESET);
    }
}

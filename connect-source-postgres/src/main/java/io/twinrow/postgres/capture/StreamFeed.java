package io.twinrow.postgres.capture;

import io.twinrow.common.source.Outbox;
import io.twinrow.postgres.copy.Copies;
import io.twinrow.postgres.server.Slot;
import io.twinrow.postgres.state.Outlet;
import io.twinrow.postgres.state.Place;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Streams changes, and copies tables beside them, all on the task's thread.
 *
 * <p>A task first replays what lies between its offset and its own start, which has the journal of the tasks before it.
 * Until it has caught up with that, it begins no copy and tells no sink of any table's standing.
 *
 * <p>Nothing keeps the stream alive while Connect does not poll. If the server drops it meanwhile, the feed connects
 * again and goes on from its position in memory, in the middle of a copy too.
 */
final class StreamFeed implements Feed {
    private static final long MILLISECOND = 1_000_000;
    private static final long LINGER = 2 * MILLISECOND;

    /** A backlog is late already, and each record and request costs the worker and the broker as much as many changes do. */
    private static final long LINGER_WHILE_BEHIND = 40 * MILLISECOND;

    private static final long LONGEST_FILL = 100 * MILLISECOND;
    private static final long COPY_TURN = 20 * MILLISECOND;
    private static final long KEEP_ALIVE = 500 * MILLISECOND;
    private static final long UPKEEP = 1000 * MILLISECOND;
    private static final long IDLE_AFTER = 1000 * MILLISECOND;
    private static final long IDLE_PAUSE = 10 * MILLISECOND;
    private static final long SERIAL_INTERVAL = 60_000 * MILLISECOND;

    private static final long BACKLOG_BYTES = 1 << 20;

    /** With many tables, reading the catalog takes at most about one part in this many of the time. */
    private static final int UPKEEP_SHARE = 30;

    private final Outlet outlet;
    private final Outbox outbox;
    private final Place place;
    private final StoredOffset stored;
    private final Copies copies;
    private final Partitions partitions;
    private @Nullable Link link;
    private long startMark;
    private boolean caughtUp;
    private long confirmed;
    private Map<String, Object> seenStored = Map.of();
    private long keepAliveAt = System.nanoTime();
    private long releaseAt = keepAliveAt;
    private long upkeepAt = keepAliveAt;
    private long serialAt = keepAliveAt + SERIAL_INTERVAL;
    private long lastMessageAt = keepAliveAt;
    private long streamedAt = keepAliveAt;
    private long serverLsn;
    private volatile long retainedBytes;
    private volatile long lagBytes;

    /** Only the offset that Connect has stored releases the log. */
    StreamFeed(Outlet outlet, StoredOffset stored) {
        this.outlet = outlet;
        this.stored = stored;
        outbox = outlet.outbox();
        place = outlet.place();
        copies = new Copies(outlet);
        partitions = new Partitions(outlet);
    }

    /** Updates and deletes are published only once no table in the publication lacks an identity. */
    @Override
    public void connect() throws SQLException {
        Link open = link();
        if (startMark == 0) {
            boolean needsIdentities = outlet.config().needsOldRows();
            if (!needsIdentities) {
                open.publisher().renew(true);
            }
            upkeep(open, true);
            if (needsIdentities) {
                open.publisher().renew(true);
            }
            startMark = open.line().session().mark();
        }
    }

    @Override
    public void fill() throws SQLException {
        connect();
        Link open = link();
        keepAlive(open);
        long start = System.nanoTime();
        long deadline = start + LONGEST_FILL;
        // A copy could fill every batch, so the stream has the first turn now and then.
        boolean streamsFirst = start - streamedAt > COPY_TURN;
        for (long now = start; outbox.hasRoom() && now - deadline < 0; now = System.nanoTime()) {
            boolean between = !open.reader().inTransaction() && place.cursor() == null;
            if (between && !betweenTransactions(open, now, streamsFirst)) {
                if (outbox.isEmpty()) {
                    continue;
                }
                return;
            }
            streamedAt = streamsFirst ? now : streamedAt;
            if (open.read()) {
                lastMessageAt = now;
                long linger = copies.isGathering() ? LONGEST_FILL : isBehind() ? LINGER_WHILE_BEHIND : LINGER;
                deadline = outbox.isEmpty() || deadline - now < linger ? deadline : now + linger;
            } else if (idle(open, now)) {
                streamsFirst = false;
            } else {
                return;
            }
        }
    }

    @Override
    public void recover() {
        if (link != null) {
            link.reader().saveCursor();
            link.close();
            link = null;
        }
        copies.unsettleAll();
    }

    @Override
    public Map<String, Object> offset(boolean withinTransaction) {
        if (link != null) {
            link.reader().saveCursor();
        }
        if (!withinTransaction) {
            place.setCursor(null);
        }
        Map<String, String> own = place.fields();
        own.put(Place.RETAINED_BYTES, Long.toString(retainedBytes));
        return outlet.tables()
                .offset(System.currentTimeMillis() - outlet.metrics().lagMs(), copies.notes(), own);
    }

    @Override
    public long retainedBytes() {
        return retainedBytes;
    }

    @Override
    public long lagBytes() {
        return lagBytes;
    }

    @Override
    public void close() {
        if (link != null) {
            link.signOff();
            link.close();
        }
        copies.close();
    }

    private Link link() throws SQLException {
        if (link == null) {
            link = Link.open(outlet, new Link.Lasting(copies, partitions, () -> caughtUp, stored::isCurrent));
            confirmed = link.confirmed();
            seenStored = Map.of();
        }
        return link;
    }

    private boolean isBehind() {
        return serverLsn - place.lsn() > BACKLOG_BYTES;
    }

    /** Returns whether to wait for the next message. */
    private boolean idle(Link open, long now) {
        if (!open.reader().inTransaction() && place.lsn() >= serverLsn) {
            outlet.metrics().caughtUp();
        }
        if (outbox.isEmpty() && now - lastMessageAt > IDLE_AFTER && copies.isIdle()) {
            LockSupport.parkNanos(IDLE_PAUSE);
        }
        return outbox.isEmpty() || copies.isGathering() || (isBehind() && copies.isIdle());
    }

    /** Returns whether the stream may go on. */
    private boolean betweenTransactions(Link open, long now, boolean streamsFirst) throws SQLException {
        if (!copies.holdsStream()) {
            if (!caughtUp && place.lsn() >= startMark) {
                caughtUp = true;
                place.fixKey();
                upkeepAt = now;
            }
            open.watch().catchUp();
            if (now - upkeepAt >= 0) {
                upkeep(open, false);
            }
            if (caughtUp) {
                partitions.tellAll();
                open.herald().tell();
            }
        }
        copies.step(open.line(), streamsFirst);
        return !copies.holdsStream() && outbox.hasRoom();
    }

    private void keepAlive(Link open) throws SQLException {
        long now = System.nanoTime();
        Map<String, Object> offset = stored.latest();
        if (now - releaseAt >= 0 && !offset.equals(seenStored)) {
            release(open, offset);
        }
        if (now - keepAliveAt >= 0) {
            open.stream().keepAlive();
            Slot slot = open.check();
            retainedBytes = slot.retainedBytes();
            serverLsn = slot.currentLsn();
            lagBytes = Math.max(0, serverLsn - place.lsn());
            // Counted from its end, or a slow check would leave no time for the stream.
            keepAliveAt = System.nanoTime() + KEEP_ALIVE;
        }
    }

    private void release(Link open, Map<String, Object> offset) throws SQLException {
        long lsn = offset.isEmpty() ? 0 : Place.parse(offset).lsn();
        if (lsn > confirmed && lsn <= place.lsn()) {
            releaseAt = System.nanoTime()
                    + Receipts.write(open.line().session(), outlet.config(), offset)
                            .toNanos();
            open.stream().confirm(lsn);
            confirmed = lsn;
        }
        seenStored = offset;
    }

    private void upkeep(Link open, boolean starting) throws SQLException {
        long start = System.nanoTime();
        open.roster().sweep(starting, caughtUp, () -> {
            open.stream().keepAlive();
            return true;
        });
        open.herald().lookAgain();
        if (open.publisher().hasLeftovers() || (start - serialAt >= 0 && lastMessageAt - serialAt > -SERIAL_INTERVAL)) {
            open.publisher().renew(false); // Each minute of activity, so that a restore to an earlier one is noticed.
            serialAt = start + SERIAL_INTERVAL;
        }
        long end = System.nanoTime();
        upkeepAt = end + Math.max(UPKEEP, Math.min(10 * UPKEEP, UPKEEP_SHARE * (end - start)));
    }
}

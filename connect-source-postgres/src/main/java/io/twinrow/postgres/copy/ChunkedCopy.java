package io.twinrow.postgres.copy;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.lifecycle.CopyProgress;
import io.twinrow.common.lifecycle.TableProgress;
import io.twinrow.common.position.Position;
import io.twinrow.common.source.Emitter;
import io.twinrow.common.table.Layout;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.server.Visibility;
import io.twinrow.postgres.state.Journal;
import io.twinrow.postgres.state.Outlet;
import io.twinrow.postgres.state.Own;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Copies a table with a unique key chunk by chunk, while all its changes flow as loose ones.
 *
 * <ul>
 *   <li>A chunk goes out between two transactions, and says what its rows are at that point. See {@link Chunk}.
 *   <li>The journal has a chunk's watermark only once Kafka has the chunk, and before the next goes out. So an
 *       interruption repeats one at most.
 * </ul>
 */
final class ChunkedCopy implements Copy {
    static final int MOST_ROWS = 20_000;
    private static final long MOST_WEIGHT = 12 << 20;
    private static final int SIEVE_BITS = 1 << 23;

    /** The watermark is empty, or one of these and the last key read. */
    private static final String ROWS = "r";

    private static final String TOMBSTONES = "t";

    private final Outlet outlet;
    private final Readers.Loan loan;
    private final TableProgress start;
    private final KeyOrder order;
    private final boolean resumed;

    /** The hashes of the keys whose rows a change may have brought to the target. */
    private final BitSet sieve = new BitSet();

    private CopyProgress done;
    private boolean sentChanges;
    private volatile int limit = MOST_ROWS;
    private Instant readAt = Instant.MIN;
    private long countedUpTo = System.currentTimeMillis();
    private @Nullable Coming coming;
    private @Nullable Going going;
    private boolean ended;

    private record Streamed(Change change, long xid) {}

    /** A chunk that is being read, or that waits for the stream. */
    private static final class Coming {
        final Extract extract;
        final Future<Optional<Chunk>> read;
        final List<Streamed> meanwhile = new ArrayList<>();
        long weight;

        @Nullable
        Chunk chunk;

        Coming(Extract extract, Future<Optional<Chunk>> read) {
            this.extract = extract;
            this.read = read;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Going(
            Extract extract, Chunk chunk, Iterator<Row> rows, int[] key, Emitter.Transaction out, long timeMs) {}

    ChunkedCopy(Outlet outlet, Readers.Loan loan, TableProgress start, boolean resumed) {
        this.outlet = outlet;
        this.loan = loan;
        this.start = start;
        this.resumed = resumed;
        order = KeyOrder.parse(start.own(Own.CHUNKS));
        done = start.copy();
    }

    @Override
    public boolean takes(Change change, long leaf, long xid, boolean sent) {
        Layout layout = change.layout();
        sentChanges |= sent;
        if (change.after() != null) {
            Row after =
                    change.before() == null ? change.after() : change.after().filledFrom(change.before());
            sieve.set(hash(after, layout.keyIndexes()));
        }
        if (coming != null && !isIn(layout, coming.extract.layout())) {
            coming = null;
        } else if (coming != null && coming.chunk != null) {
            coming.chunk.settle(change, xid);
        } else if (coming != null) {
            coming.meanwhile.add(new Streamed(change, xid));
            coming.weight += change.length() + 100L * layout.columns().size();
            coming = coming.weight > MOST_WEIGHT ? null : coming;
        }
        return false;
    }

    @Override
    public void unsettle() {
        coming = null;
    }

    @Override
    public void step(Line line, Collection<Long> streamed, boolean leisurely) throws SQLException {
        if (going == null && coming != null) {
            meet(coming, line, streamed);
        } else if (going == null && !ended && Instant.now().isAfter(readAt)) {
            request(line, done.watermark(), streamed);
        }
        if (going != null) {
            send(going, line);
        }
    }

    @Override
    public Stance stance() {
        if (going != null) {
            return going.rows().hasNext() ? Stance.SENDING : Stance.SETTLING;
        }
        if (coming != null && coming.chunk != null && coming.chunk.isLastAndLight() && sieve.isEmpty()) {
            return Stance.POISED;
        }
        return ended ? Stance.ENDED : Stance.READING;
    }

    @Override
    public CopyProgress progress() {
        return done;
    }

    @Override
    public void close() {
        coming = null;
        going = null;
        loan.close();
    }

    private void request(Line line, String watermark, Collection<Long> streamed) throws SQLException {
        Reader reader = loan.reader();
        if (reader == null) {
            return;
        }
        Extract extract = Extract.of(outlet.tables(), start.table(), line);
        if (order.holdsFor(extract.shape())) {
            List<Long> needed = List.copyOf(streamed);
            coming = new Coming(extract, reader.begin(session -> read(reader, extract, watermark, needed)));
        } else {
            outlet.tables().changed(start.table(), "a column of its key was altered during its copy");
        }
    }

    /** On the reader's thread. */
    private Optional<Chunk> read(Reader reader, Extract extract, String watermark, List<Long> streamed)
            throws SQLException {
        Session session = reader.session();
        Visibility visibility = extract.begin(session, extract.from(), streamed).orElse(null);
        if (visibility == null) {
            return Optional.empty();
        }
        boolean tombstones = watermark.startsWith(TOMBSTONES);
        String after = watermark.isEmpty() ? "" : watermark.substring(1);
        Layout layout = extract.layout();
        int most = limit;
        session.execute("SET LOCAL enable_sort = off");
        TableReader source = tombstones
                ? extract.tombstones(session, after, "LIMIT " + most)
                : extract.rows(
                        session,
                        extract.from(),
                        "WHERE " + extract.ofCapturedLeaves() + order.after(layout, after) + " LIMIT " + most);
        List<Row> rows = new ArrayList<>();
        long weight = 0;
        for (Row row = source.next(); row != null; row = weight < MOST_WEIGHT ? source.next() : null) {
            rows.add(row);
            weight += Extract.weight(row);
        }
        if (weight < MOST_WEIGHT) {
            reader.end();
        } else {
            session.abort();
        }
        limit = (int) Math.max(1, Math.min(MOST_ROWS, MOST_WEIGHT * 3 / 4 * rows.size() / Math.max(1, weight)));
        String next;
        if (rows.size() == most || weight >= MOST_WEIGHT) {
            Row last = rows.get(rows.size() - 1);
            next = tombstones ? TOMBSTONES + last.get(0) : ROWS + order.keyOf(layout, last);
        } else {
            next = !tombstones && extract.hasTombstones(start.epoch()) ? TOMBSTONES : "";
            limit = MOST_ROWS;
        }
        return Optional.of(
                new Chunk(visibility, reader.session().mark(), tombstones, next, weight, layout.keyIndexes(), rows));
    }

    private void meet(Coming next, Line line, Collection<Long> streamed) throws SQLException {
        if (next.chunk == null && next.read.isDone()) {
            next.chunk = arrival(next);
            if (next.chunk == null) {
                coming = null;
                readAt = Instant.now().plus(PAUSE);
            } else if (next.chunk.isLastAndLight()) {
                loan.giveBack();
                return;
            }
        }
        Chunk chunk = next.chunk;
        if (chunk == null || outlet.place().lsn() < chunk.mark()) {
            return;
        }
        coming = null;
        if (next.extract
                .shape()
                .fields()
                .equals(outlet.tables().latest(start.table()).fields())) {
            Layout layout = next.extract.layout();
            going = new Going(
                    next.extract,
                    chunk,
                    chunk.rows(),
                    layout.keyIndexes(),
                    outlet.emitter().begin(),
                    System.currentTimeMillis());
            boolean first = done.watermark().isEmpty() && !resumed && !sentChanges;
            if (first && !chunk.rows().hasNext() && !chunk.next().startsWith(ROWS)) {
                next.extract.announceEmpty(outlet, start.epoch());
            }
            if (!chunk.next().isEmpty()) {
                request(line, chunk.next(), streamed);
            }
        }
    }

    private static @Nullable Chunk arrival(Coming next) throws SQLException {
        try {
            Optional<Chunk> chunk = Reader.result(next.read);
            chunk.ifPresent(found -> next.meanwhile.forEach(one -> found.settle(one.change(), one.xid())));
            next.meanwhile.clear();
            return chunk.orElse(null);
        } catch (Reader.GaveWay e) {
            return null; // It costs only this chunk.
        }
    }

    private void send(Going now, Line line) throws SQLException {
        long rows = 0;
        while (outlet.outbox().hasRoom() && now.rows().hasNext()) {
            Change change = changeOf(now, now.rows().next());
            if (change != null) {
                now.out().add(change);
                rows += now.chunk().hasTombstones() ? 0 : 1;
            }
        }
        long time = System.currentTimeMillis();
        done = done.plus(done.watermark(), rows, time - countedUpTo);
        countedUpTo = time;
        if (now.rows().hasNext()) {
            return;
        }
        now.out().end();
        if (Copy.isSettled(outlet.outbox())) {
            boolean last = now.chunk().next().isEmpty();
            done = done.plus(now.chunk().next(), 0, 0);
            line.journal()
                    .write(
                            last ? Journal.Kind.END : Journal.Kind.ADVANCE,
                            start.with(done),
                            Map.of(Own.COPY, start.own(Own.COPY)),
                            0);
            ended = last;
            going = null;
            if (last) {
                loan.giveBack();
            }
        }
    }

    private @Nullable Change changeOf(Going now, Row row) {
        Position position = outlet.place().nextPosition();
        if (now.chunk().hasTombstones()) {
            return now.extract().tombstone(row, outlet, position, now.timeMs());
        }
        Provenance provenance = outlet.copied(position, start.epoch(), now.timeMs());
        boolean mayBeThere = resumed || (!sieve.isEmpty() && sieve.get(hash(row, now.key())));
        return now.extract().change(Operation.READ, row, mayBeThere ? provenance.loose() : provenance);
    }

    /** Whether a change's rows can stand in a chunk's. */
    @SuppressWarnings("ReferenceEquality") // A layout is reused while it holds.
    private static boolean isIn(Layout layout, Layout chunks) {
        return layout == chunks || layout.equals(chunks);
    }

    private static int hash(Row row, int[] key) {
        return (Chunk.keyOf(row, key).hashCode() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(SIEVE_BITS - 1);
    }
}

package io.twinrow.postgres.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Row;
import io.twinrow.common.lifecycle.CopyProgress;
import io.twinrow.common.lifecycle.TableProgress;
import io.twinrow.common.position.LogPoint;
import io.twinrow.common.position.Position;
import io.twinrow.common.source.Emitter;
import io.twinrow.postgres.catalog.Leaf;
import io.twinrow.postgres.catalog.Partition;
import io.twinrow.postgres.catalog.Shape;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.server.Visibility;
import io.twinrow.postgres.state.Journal;
import io.twinrow.postgres.state.Outlet;
import io.twinrow.postgres.state.Own;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Copies a table, or just its new partitions, from one snapshot. The log does not say where a row lies, so nothing less
 * will do without a unique key.
 *
 * <p>The rows take their positions from where the copy began, and the snapshot is taken after that. The table's changes
 * from there on are deferred, and follow the rows unless the snapshot saw their transaction.
 */
final class SnapshotCopy implements Copy {
    private static final long BATCH_WEIGHT = 2 << 20;

    private final Outlet outlet;
    private final Readers.Loan loan;
    private final TableProgress start;
    private final LogPoint point;
    private final List<Shape.Field> columnsAtStart;

    /** The partitions to read; none for the whole table. */
    private final List<Leaf> filling;

    private final Deferred deferred = new Deferred();
    private final long startedMs = System.currentTimeMillis();
    private Stage stage = Stage.OPENING;
    private Instant openAt = Instant.MIN;
    private @Nullable Extract extract;
    private @Nullable Future<Optional<Visibility>> opening;
    private @Nullable Visibility visibility;
    private @Nullable Future<Optional<Batch>> reading;
    private Batch batch = new Batch(Collections.emptyIterator(), 0, false, false);
    private LongPredicate isRead = leaf -> true;
    private Emitter.@Nullable Transaction draining;
    private Deferred.@Nullable Item nextDeferred;
    private long mark;
    private long ordinal;
    private long rows;

    /** On the reader's thread. */
    private final Deque<Query> queries = new ArrayDeque<>();

    private @Nullable TableReader source;

    private enum Stage {
        OPENING,
        ROWS,
        CHANGES,
        SETTLING,
        ENDED
    }

    private record Query(Session.Work<TableReader> start, boolean tombstones) {}

    private record Batch(Iterator<Row> rows, long weight, boolean tombstones, boolean last) {}

    SnapshotCopy(Outlet outlet, Readers.Loan loan, TableProgress start, List<Leaf> filling) {
        this.outlet = outlet;
        this.loan = loan;
        this.start = start;
        this.filling = filling;
        point = LogPoint.of(outlet.place().generation(), Long.parseLong(start.own(Own.COPY)));
        columnsAtStart = outlet.tables().latest(start.table()).fields();
    }

    @Override
    public boolean takes(Change change, long leaf, long xid, boolean sent) {
        if (sent && stage != Stage.ENDED) {
            deferred.add(new Deferred.Item(change, leaf, xid));
        }
        return stage != Stage.ENDED;
    }

    @Override
    public void unsettle() {}

    @Override
    public void step(Line line, Collection<Long> streamed, boolean leisurely) throws SQLException {
        if (leisurely && !stance().holdsStream()) {
            return;
        }
        if (stage == Stage.OPENING) {
            open(line, streamed);
        }
        if (stage == Stage.ROWS) {
            sendRows();
        }
        if (stage == Stage.CHANGES) {
            sendChanges();
        }
        if (stage == Stage.SETTLING && Copy.isSettled(outlet.outbox())) {
            line.journal()
                    .write(
                            Journal.Kind.END,
                            start.with(progress()),
                            Map.of(Own.COPY, start.own(Own.COPY)),
                            outlet.place().lsn());
            stage = Stage.ENDED;
            loan.giveBack();
        }
    }

    @Override
    public Stance stance() {
        return switch (stage) {
            case OPENING -> Stance.READING;
            case ROWS -> isLastAndLight() && deferred.isUnused() ? Stance.POISED : Stance.READING;
            case CHANGES -> draining != null ? Stance.SENDING : Stance.READING;
            case SETTLING -> Stance.SETTLING;
            case ENDED -> Stance.ENDED;
        };
    }

    @Override
    public CopyProgress progress() {
        return start.copy().plus("", rows, System.currentTimeMillis() - startedMs);
    }

    @Override
    public void close() {
        deferred.close();
        loan.close();
    }

    private boolean isLastAndLight() {
        return batch.last() && batch.weight() <= LIGHT;
    }

    private void open(Line line, Collection<Long> streamed) throws SQLException {
        Reader reader = loan.reader();
        if (reader == null) {
            return;
        }
        if (opening == null && Instant.now().isAfter(openAt)) {
            Extract now = Extract.of(outlet.tables(), start.table(), line);
            if (!filling.isEmpty() && !(now.shape().fields().equals(columnsAtStart) && stillHasItsLeaves())) {
                outlet.tables()
                        .changed(start.table(), "it was altered before the first rows of a new partition were read");
                return;
            }
            List<Long> needed = List.copyOf(streamed);
            extract = now;
            opening = reader.begin(session -> begin(session, now, needed));
        } else if (opening != null && opening.isDone()) {
            visibility = Reader.result(opening).orElse(null);
            opening = null;
            openAt = Instant.now().plus(PAUSE);
            if (visibility != null) {
                Shape shape = requireNonNull(extract).shape();
                Set<Long> read = filling.isEmpty()
                        ? shape.leaves(false)
                        : filling.stream().map(Leaf::oid).collect(toSet());
                isRead = leaf -> shape.byRoot() || read.contains(leaf);
                reading = reader.proceed(session -> Optional.of(nextBatch(reader)));
                mark = line.session().mark();
                outlet.place().reachTo(mark);
                stage = Stage.ROWS;
            }
        }
    }

    /** On the reader's thread. */
    private Optional<Visibility> begin(Session session, Extract now, List<Long> streamed) throws SQLException {
        List<String> leaves =
                filling.stream().map(leaf -> "ONLY " + Session.quote(leaf.id())).toList();
        queries.clear();
        leaves.forEach(leaf -> queries.add(new Query(() -> now.rows(session, leaf, ""), false)));
        if (filling.isEmpty()) {
            queries.add(new Query(() -> now.rows(session, now.from(), "WHERE " + now.ofCapturedLeaves()), false));
        }
        if (filling.isEmpty() && now.hasTombstones(start.epoch())) {
            queries.add(new Query(() -> now.tombstones(session, "", ""), true));
        }
        Optional<Visibility> snapshot =
                now.begin(session, filling.isEmpty() ? now.from() : String.join(", ", leaves), streamed);
        for (Leaf leaf : filling) {
            if (!session.test("SELECT ?::regclass = ?::oid", Session.quote(leaf.id()), leaf.oid())) {
                return Optional.empty();
            }
        }
        return snapshot;
    }

    private boolean stillHasItsLeaves() {
        Map<Long, Partition> now = requireNonNull(
                        requireNonNull(outlet.tables().view(start.table())).table())
                .partitions();
        return filling.stream()
                .allMatch(leaf -> now.containsKey(leaf.oid())
                        && requireNonNull(now.get(leaf.oid())).id().equals(leaf.id()));
    }

    /** On the reader's thread. The locks go with the last row, and do not wait for Kafka. */
    private Batch nextBatch(Reader reader) throws SQLException {
        Query query = queries.element();
        TableReader from = source == null ? query.start().run() : source;
        source = from;
        List<Row> read = new ArrayList<>();
        long weight = 0;
        while (weight < BATCH_WEIGHT && source != null) {
            Row row = from.next();
            if (row == null) {
                source = null;
                queries.remove();
            } else {
                read.add(row);
                weight += Extract.weight(row);
            }
        }
        if (queries.isEmpty()) {
            reader.end();
        }
        return new Batch(read.iterator(), weight, query.tombstones(), queries.isEmpty());
    }

    private void sendRows() throws SQLException {
        Extract now = requireNonNull(extract);
        if (!batch.rows().hasNext() && reading != null && reading.isDone()) {
            batch = Reader.result(reading).orElseThrow(() -> new Reader.GaveWay("it was altered during its copy"));
            Reader reader = requireNonNull(loan.reader());
            reading = batch.last() ? null : reader.proceed(session -> Optional.of(nextBatch(reader)));
            if (isLastAndLight()) {
                loan.giveBack();
                return;
            }
        }
        Emitter.Transaction out = outlet.emitter().begin();
        while (outlet.outbox().hasRoom() && batch.rows().hasNext()) {
            Row row = batch.rows().next();
            Position position = point.copied(++ordinal);
            Change change = batch.tombstones()
                    ? now.tombstone(row, outlet, position, startedMs)
                    : now.change(
                            filling.isEmpty() ? Operation.READ : Operation.CREATE,
                            row,
                            outlet.copied(position, start.epoch(), startedMs));
            if (change != null && !outlet.config().options().skips(change.operation())) {
                out.add(change);
                rows += batch.tombstones() ? 0 : 1;
            }
        }
        out.end();
        if (batch.last() && !batch.rows().hasNext()) {
            if (ordinal == 0 && filling.isEmpty()) {
                now.announceEmpty(outlet, start.epoch());
            }
            stage = Stage.CHANGES;
        }
    }

    /** The stream gets a turn only between the source's transactions, which a sink may need whole. */
    private void sendChanges() {
        while (outlet.outbox().hasRoom()) {
            Deferred.Item item = nextDeferred != null ? nextDeferred : deferred.poll();
            if (item == null) {
                stage = outlet.place().lsn() >= mark ? Stage.SETTLING : stage;
                return;
            }
            Emitter.Transaction out =
                    draining != null ? draining : outlet.emitter().begin();
            if (!isRead.test(item.leaf()) || !requireNonNull(visibility).sees(item.xid())) {
                out.add(item.change());
            }
            nextDeferred = deferred.poll();
            draining = nextDeferred != null && nextDeferred.xid() == item.xid() ? out : null;
            if (draining == null) {
                out.end();
            }
        }
    }
}

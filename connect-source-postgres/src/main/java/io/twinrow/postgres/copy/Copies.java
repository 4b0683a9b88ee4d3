package io.twinrow.postgres.copy;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.lifecycle.Phase;
import io.twinrow.common.lifecycle.TableProgress;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.LogPoint;
import io.twinrow.common.position.Position;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.common.task.Retries;
import io.twinrow.postgres.catalog.Catalog;
import io.twinrow.postgres.catalog.CatalogTable;
import io.twinrow.postgres.catalog.Leaf;
import io.twinrow.postgres.catalog.Types;
import io.twinrow.postgres.copy.Copy.Stance;
import io.twinrow.postgres.server.StrayBytes;
import io.twinrow.postgres.server.Visibility;
import io.twinrow.postgres.state.Outlet;
import io.twinrow.postgres.state.Own;
import io.twinrow.postgres.state.Tables;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Begins, runs and drops a task's copies, on the task's thread.
 *
 * <p>A copy begins where the stream brings back its entry in the journal, so a task that replays the log puts every change
 * under the same epoch. It lasts for as long as its table's progress names it.
 */
public final class Copies implements AutoCloseable {
    /**
     * Small tables go to Kafka together, up to so many. A request costs its clients and the broker time for every topic
     * that they know, so a request for each table would take time by the square of their number.
     */
    private static final int MOST_POISED = 128;

    private static final Duration GATHERING_ENDS_AFTER = Duration.ofMillis(500);

    /** How long a child leaves its parents to go first, where the topics keep no order between them anyway. */
    private static final Duration HEAD_START = Duration.ofSeconds(10);

    private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(1);

    private final Outlet outlet;
    private final Tables tables;
    private final CopyQueue queue;
    private final Strays strays;
    private final Map<TableId, Running> running = new LinkedHashMap<>();
    private final Map<TableId, Due> beginning = new HashMap<>();

    /** The transactions with changes that were dropped or sent during a copy, until a snapshot is known to see them. */
    private final Set<Long> streamed = new HashSet<>();

    private final Readers readers;
    private Instant startedAt = Instant.MIN;
    private Instant gathersUntil = Instant.MIN;
    private Instant reportAt = Instant.MIN;

    private record Running(String name, Copy copy) {}

    public Copies(Outlet outlet) {
        this.outlet = outlet;
        tables = outlet.tables();
        queue = new CopyQueue(outlet);
        strays = new Strays(tables);
        readers = new Readers(outlet.config());
    }

    /** Whether the table's copy is this task's, or is about to be. */
    public boolean has(TableId table) {
        return beginning.containsKey(table) || current(table) != null;
    }

    public boolean isIdle() {
        return running.isEmpty() && beginning.isEmpty();
    }

    /** Whether nothing else may be emitted until the next {@link #step}. */
    public boolean holdsStream() {
        return strongest().holdsStream();
    }

    /** Whether tables are passing in quick succession, so that the outbox should wait for more. */
    public boolean isGathering() {
        return !queue.isEmpty() && Instant.now().isBefore(gathersUntil);
    }

    public List<String> notes() {
        return queue.notes();
    }

    /** Takes what a look at the catalog has found due. Call it only once the stream has caught up with the journal. */
    public void offer(List<Due> due, Catalog catalog) throws SQLException {
        queue.offer(due, catalog);
    }

    /** The stream has brought a change that a copy may have to find in its snapshot. */
    public void streamed(long xid) {
        streamed.add(xid);
    }

    public void seenBy(Visibility snapshot) {
        streamed.removeIf(snapshot::sees);
    }

    /** Hears of a change of a table that is being copied, and tells whether it is kept back. See {@link Copy#takes}. */
    public boolean takes(TableProgress table, Change change, long leaf, long xid, boolean sent) {
        Running now = current(table.table());
        if (now != null) {
            return now.copy.takes(change, leaf, xid, sent);
        }
        if (sent && Own.awaitsSnapshot(table)) {
            strays.add(table, change);
        }
        return Own.awaitsSnapshot(table);
    }

    /** See {@link Copy#unsettle}. */
    public void unsettle(TableId table) {
        Running now = running.get(table);
        if (now != null) {
            now.copy.unsettle();
        }
    }

    public void unsettleAll() {
        running.values().forEach(one -> one.copy.unsettle());
    }

    /** The stream has brought back the entry with which this task began the table's copy. */
    public void begun(TableId id, Types types) throws SQLException {
        Due due = beginning.remove(id);
        TableProgress table = tables.get(id);
        Tables.View view = tables.view(id);
        if (due == null || view == null || !Own.isBeingCopied(table)) {
            return;
        }
        if (view.table() == null) {
            tables.see(id, new Tables.View(view.known(), view.latest(), due.table(), view.mark()));
        }
        if (due.filling().isEmpty()) {
            try {
                open(table, due.table(), tables.intern(view.latest().layout(id, types)));
            } catch (ReplicationException e) {
                tables.failed(id, e);
                return;
            }
        }
        run(table, due.filling(), false);
    }

    /** The changes that must still be sent for a copy's end to stand; nothing if it cannot. */
    public Optional<List<Change>> ending(TableProgress table, long sentBefore) {
        return current(table.table()) != null || !Own.awaitsSnapshot(table)
                ? Optional.of(List.of())
                : strays.takeAfter(
                        table,
                        LogPoint.of(outlet.place().generation(), sentBefore).copied(0));
    }

    /** A copy that no task is making goes on from its watermark if it has one, and otherwise starts again. */
    public boolean canResume(TableProgress table) {
        strays.forget(table.table());
        // The t record that opens a repeated copy may not have reached Kafka.
        boolean unopened = table.copy().watermark().isEmpty() && table.epoch().cause() != Epoch.Cause.FIRST_COPY;
        if (Own.awaitsSnapshot(table) || unopened) {
            interrupt(table.table());
            return false;
        }
        return true;
    }

    /** Call it between transactions. See {@link Copy#step}. */
    public void step(Line line, boolean leisurely) throws SQLException {
        if (!running.isEmpty()) {
            stepRunning(line, leisurely);
        }
        if (!queue.isEmpty() && hasRoom()) {
            Due due = queue.next(line.session(), parentsGoFirst()).orElse(null);
            if (due == null) {
                gathersUntil = Instant.MIN; // Those that are left wait, perhaps for the poised ones.
            } else if (!has(due.id()) && !tables.isAwaited(due.id())) {
                start(due, line);
            }
        } else if (queue.isEmpty() && isIdle()) {
            readers.closeIdle();
        }
    }

    @Override
    public void close() {
        List.copyOf(running.keySet()).forEach(this::drop);
        readers.closeIdle();
    }

    /** Poised copies may join one that settles. Any other could keep it from ever doing so. */
    private void stepRunning(Line line, boolean leisurely) throws SQLException {
        Stance strongest = strongest();
        boolean poisedWait = !strongest.holdsStream() && isGathering() && poised() < MOST_POISED;
        for (TableId id : List.copyOf(running.keySet())) {
            Running now = current(id);
            Stance stance = now == null ? Stance.ENDED : now.copy.stance();
            boolean goes =
                    switch (stance) {
                        case ENDED -> false;
                        case READING -> !strongest.holdsStream();
                        case POISED -> !poisedWait && strongest != Stance.SENDING;
                        case SETTLING, SENDING -> true;
                    };
            if (now != null && goes) {
                step(id, now, line, leisurely);
                Stance next = now.copy.stance();
                if (next != stance) {
                    strongest = strongest();
                    if (next == Stance.POISED || next == Stance.ENDED) {
                        gathersUntil = Instant.now().plus(GATHERING_ENDS_AFTER);
                    }
                }
            }
        }
    }

    private Stance strongest() {
        Stance strongest = Stance.ENDED;
        for (Running one : running.values()) {
            Stance stance = one.copy.stance();
            strongest = stance.compareTo(strongest) > 0 ? stance : strongest;
        }
        return strongest;
    }

    private long poised() {
        return running.values().stream()
                .filter(one -> one.copy.stance() == Stance.POISED)
                .count();
    }

    private boolean hasRoom() {
        return !holdsStream() && beginning.size() < readers.free() && poised() < MOST_POISED;
    }

    private boolean parentsGoFirst() {
        return outlet.config().options().isSingleTopic()
                || (!isIdle() && Instant.now().isBefore(startedAt.plus(HEAD_START)));
    }

    private void start(Due due, Line line) throws SQLException {
        TableProgress table = tables.get(due.id());
        startedAt = Instant.now();
        if (Own.isBeingCopied(table)) {
            if (tables.view(due.id()) != null && !Own.awaitsSnapshot(table)) {
                run(table, List.of(), true);
            }
        } else if (new Beginning(outlet, line).write(due)) {
            beginning.put(due.id(), due);
        }
    }

    /** A target that is copied to again may lack any of the partitions. */
    private void open(TableProgress table, CatalogTable found, Layout layout) {
        Position position = table.epoch().position();
        outlet.tell(table, position);
        if (table.epoch().cause() != Epoch.Cause.FIRST_COPY) {
            found.partitions()
                    .values()
                    .forEach(partition ->
                            outlet.tell(outlet.notice(table, position).adding(partition.definition())));
        }
        if (outlet.config().options().announcesCopy(table.table(), table.epoch().cause(), false)) {
            Extract.announce(outlet, layout, table.epoch());
        }
    }

    private void run(TableProgress table, List<Leaf> filling, boolean resumed) {
        drop(table.table());
        Readers.Loan loan = readers.lend();
        Copy copy = Own.awaitsSnapshot(table)
                ? new SnapshotCopy(outlet, loan, table, filling)
                : new ChunkedCopy(outlet, loan, table, resumed);
        running.put(table.table(), new Running(table.own(Own.COPY), copy));
    }

    private void step(TableId id, Running now, Line line, boolean leisurely) throws SQLException {
        try {
            try {
                now.copy.step(line, streamed, leisurely);
            } catch (SQLException e) {
                explain(id, e, line);
            }
        } catch (ReplicationException e) {
            drop(id);
            tables.failed(id, e);
        }
        if (current(id) != null
                && Own.awaitsSnapshot(tables.get(id))
                && Instant.now().isAfter(reportAt)) {
            tables.put(tables.get(id).with(now.copy.progress()));
            reportAt = Instant.now().plus(BETWEEN_REPORTS);
        }
    }

    private void explain(TableId id, SQLException failure, Line line) throws SQLException {
        if (failure instanceof Reader.GaveWay) {
            tables.changed(id, String.valueOf(failure.getMessage()));
            return;
        }
        StrayBytes.refuse(id, failure, outlet.config().options());
        if (!Retries.mayPass(failure)) {
            throw new ReplicationException(
                    id, "it cannot be read: " + failure.getMessage(), "remove that cause", failure);
        }
        // If it was the task's own session that failed, the copy goes on with the next.
        if (!line.session().connection().isClosed()) {
            drop(id);
        }
        throw failure;
    }

    private void interrupt(TableId id) {
        TableProgress table = tables.get(id);
        if (table.phase() == Phase.COPYING) {
            tables.put(tables.rules().interrupted(table));
        } else {
            tables.changed(id, "the first rows of a new partition were cut off, and cannot be taken back");
        }
    }

    /** The table's copy, unless its progress has moved on from that. */
    private @Nullable Running current(TableId id) {
        Running now = running.get(id);
        TableProgress table = now == null ? null : tables.find(id);
        if (now != null
                && (table == null
                        || !table.phase().flows()
                        || !table.own(Own.COPY).equals(now.name))) {
            drop(id);
            return null;
        }
        return now;
    }

    private void drop(TableId id) {
        Running dropped = running.remove(id);
        if (dropped != null) {
            dropped.copy.close();
        }
    }
}

package io.twinrow.postgres.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.lifecycle.TableProgress;
import io.twinrow.common.mark.WriteMark;
import io.twinrow.common.notice.Slice;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.LogPoint;
import io.twinrow.common.position.Position;
import io.twinrow.common.source.ChangeOptions;
import io.twinrow.common.source.Emitter;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Shape;
import io.twinrow.postgres.copy.Copies;
import io.twinrow.postgres.drift.Drift;
import io.twinrow.postgres.drift.Slices;
import io.twinrow.postgres.drift.Uncertain;
import io.twinrow.postgres.pgoutput.MalformedMessageException;
import io.twinrow.postgres.pgoutput.Message;
import io.twinrow.postgres.pgoutput.Message.RowChange;
import io.twinrow.postgres.server.StrayBytes;
import io.twinrow.postgres.state.Cursor;
import io.twinrow.postgres.state.Journal;
import io.twinrow.postgres.state.Outlet;
import io.twinrow.postgres.state.Own;
import io.twinrow.postgres.state.Place;
import io.twinrow.postgres.state.Tables;
import io.twinrow.postgres.tracking.VersionedStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the stream's messages into changes, and moves the source's place on. */
final class ChangeReader {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeReader.class);

    /** Each change takes two, whether it is sent or not, so that a key change's halves each have one. */
    private static final int ORDINALS_PER_CHANGE = 2;

    private final Outlet outlet;
    private final SourceOptions options;
    private final SourceId source;
    private final Place place;
    private final Tables tables;
    private final Routes routes;
    private final VersionedStream messages;
    private final Copies copies;
    private final Partitions partitions;
    private final Journal journal;
    private final Entries entries;
    private @Nullable Open open;

    ChangeReader(
            Outlet outlet,
            Routes routes,
            VersionedStream messages,
            Copies copies,
            Partitions partitions,
            Journal journal,
            Entries entries) {
        this.outlet = outlet;
        options = outlet.config().options();
        source = outlet.config().sourceId();
        place = outlet.place();
        tables = outlet.tables();
        this.routes = routes;
        this.messages = messages;
        this.copies = copies;
        this.partitions = partitions;
        this.journal = journal;
        this.entries = entries;
    }

    boolean inTransaction() {
        return open != null;
    }

    /** Notes in the source's place how much of the open transaction is in the outbox. */
    void saveCursor() {
        if (open != null) {
            open.saveCursor();
        }
    }

    void accept(Message message) throws SQLException {
        if (message instanceof RowChange change) {
            transaction().row(change);
        } else if (message instanceof Message.Begin begin) {
            outlet.metrics().reading(begin.commitTimeMs());
            open = new Open(begin);
        } else if (message instanceof Message.Commit commit) {
            transaction().commit();
            open = null;
            place.advanceTo(commit.endLsn());
        } else if (message instanceof Message.Relation relation) {
            routes.describe(relation);
        } else if (message instanceof Message.Truncate truncate) {
            transaction().truncate(truncate.oids());
        } else if (message instanceof Message.Origin origin
                && origin.name().startsWith(WriteMark.REPLICATION_ORIGIN_PREFIX)) {
            transaction().writtenFor = origin.name();
        } else if (message instanceof Message.Logical logical && logical.transactional()) {
            transaction().heard(logical);
        }
    }

    private Open transaction() {
        if (open == null) {
            throw new MalformedMessageException("it lies outside any transaction");
        }
        return open;
    }

    private final class Open {
        private final Message.Begin begin;
        private final LogPoint point;
        private final Emitter.Transaction out = outlet.emitter().begin();

        /** What an earlier attempt sent of this transaction. */
        private final @Nullable Cursor sent;

        private long ordinal;
        private Journal.@Nullable Entry entry;

        /** The origin of the changes, if a Twinrow sink wrote them. */
        private @Nullable String writtenFor;

        Open(Message.Begin begin) {
            this.begin = begin;
            point = LogPoint.of(place.generation(), begin.commitLsn());
            Cursor cursor = place.cursor();
            sent = cursor != null && cursor.commitLsn() == begin.commitLsn() ? cursor : null;
        }

        void saveCursor() {
            if (sent == null || ordinal >= sent.next()) {
                place.setCursor(new Cursor(
                        begin.commitLsn(),
                        ordinal,
                        out.held().stream().map(Position::ordinal).toList()));
            }
        }

        void heard(Message.Logical message) {
            if (message.prefix().equals(Message.Logical.JOURNAL)) {
                entry = journal.read(message.content()).orElse(entry);
            } else if (message.prefix().equals(WriteMark.PREFIX)) {
                try {
                    writtenFor = WriteMark.parse(message.content()).origin();
                } catch (IllegalArgumentException e) {
                    LOG.warn("Transaction {} has a message with Twinrow's prefix that is no sink's mark", begin.xid());
                }
            }
        }

        void commit() throws SQLException {
            out.end();
            if (entry != null) {
                entries.apply(entry, begin.commitLsn());
            }
        }

        void row(RowChange change) throws SQLException {
            TableId id = due(change.oid());
            if (id != null && !options.skips(change.operation())) {
                String origin = originOf(id);
                Route route = routes.routeOf(change.oid(), id, begin.xid());
                if (route != null && (route.age() != Shape.Age.GONE || Drift.keepsRemovedRows(options))) {
                    stream(change, route, origin);
                }
            }
            ordinal += ORDINALS_PER_CHANGE;
        }

        private void stream(RowChange change, Route route, @Nullable String origin) throws SQLException {
            Layout layout = route.layout();
            TableProgress table = tables.get(layout.table());
            Provenance provenance = provenance(requireNonNullElse(origin, source.name()), ordinal, table.epoch());
            var read = new Change(layout, change.operation(), route.before(change), route.after(change), provenance);
            if (table.epoch().truncated() != null && table.epoch().truncated().isAfter(read.position())) {
                return; // The transaction is read again, and truncates the table further on.
            }
            try {
                StrayBytes.refuse(layout, read.before());
                StrayBytes.refuse(layout, read.after());
            } catch (ReplicationException e) {
                tables.failed(layout.table(), e);
                return;
            }
            if (isRefill(read, route)) {
                tables.changed(
                        layout.table(), "a partition was removed, and rows within its bounds were added at once");
                return;
            }
            // Also for a change that an earlier attempt has sent, or the next change of its row would take its version.
            read = origin == null ? read : versioned(read, route);
            if (!isUnsent(ordinal)) {
                return;
            }
            if (route.age() == Shape.Age.NEW) {
                partitions.announce(layout.table(), change.oid());
            }
            if (Own.isBeingCopied(table)) {
                duringCopy(table, read, change.oid(), origin != null);
            } else if (origin != null) {
                send(read);
            }
        }

        private void duringCopy(TableProgress table, Change change, long leaf, boolean toSend) {
            if (!Own.awaitsSnapshot(table) && movesUnsentValues(change)) {
                tables.put(table.withOwn(Map.of(Own.UNCHUNKED, "true")));
                tables.changed(
                        table.table(), "a key changed during its copy, and the log lacks that row's large values");
            } else if (!copies.takes(table, change, leaf, begin.xid(), toSend) && toSend) {
                send(
                        Own.awaitsSnapshot(table)
                                ? change
                                : change.with(change.provenance().loose()));
            }
        }

        private void send(Change change) {
            TableId id = change.layout().table();
            try {
                if (partitions.hasNews(id)) {
                    out.addAfter(() -> partitions.tell(id, change.position()), change);
                } else {
                    out.add(change);
                }
            } catch (ReplicationException e) {
                tables.failed(id, e);
            }
        }

        /** The message lists leaves. A table's truncate takes the ordinal of its first. */
        void truncate(List<Long> leaves) throws SQLException {
            Map<TableId, List<Integer>> byTable = new LinkedHashMap<>();
            for (int i = 0; i < leaves.size(); i++) {
                TableId id = due(leaves.get(i));
                if (id != null) {
                    byTable.computeIfAbsent(id, unused -> new ArrayList<>()).add(i);
                }
            }
            Map<Long, Change> whole = new LinkedHashMap<>();
            for (Map.Entry<TableId, List<Integer>> table : byTable.entrySet()) {
                try {
                    Change change = truncated(table.getKey(), leaves, table.getValue());
                    if (change != null) {
                        whole.put(tables.latest(table.getKey()).oid(), change);
                    }
                } catch (Uncertain e) {
                    tables.changed(table.getKey(), e.cause());
                }
            }
            List<Long> order = new ArrayList<>(whole.keySet());
            if (options.isSingleTopic() && order.size() > 1) {
                order = new ArrayList<>(routes.parentsFirst(order));
                Collections.reverse(order);
            }
            for (long oid : order) {
                Change change = requireNonNull(whole.get(oid));
                TableProgress table = tables.get(change.layout().table());
                if (change.position().isAfter(table.epoch().position())) {
                    tables.put(
                            tables.rules().truncated(table, change.position()).withOwn(Own.NO_COPY));
                }
                if (isUnsent(change.position().ordinal())) {
                    send(change);
                }
            }
            ordinal += (long) ORDINALS_PER_CHANGE * leaves.size();
        }

        /** Deals with some of the table's leaves, and returns the change if they are all. */
        private @Nullable Change truncated(TableId id, List<Long> all, List<Integer> places)
                throws SQLException, Uncertain {
            Route route = null;
            for (int i = 0;
                    i < places.size() && route == null && tables.get(id).phase().flows();
                    i++) {
                route = routes.routeOf(all.get(places.get(i)), id, begin.xid());
            }
            if (route == null) {
                return null;
            }
            Shape shape = tables.latest(id);
            Set<Long> leaves = places.stream().map(all::get).collect(toCollection(HashSet::new));
            leaves.retainAll(shape.leaves(false));
            boolean whole = leaves.containsAll(shape.leaves(false));
            tables.truncated(id, leaves, begin.xid());
            String origin = options.skips(Operation.TRUNCATE) ? null : originOf(id);
            if (origin == null || leaves.isEmpty()) {
                copies.unsettle(id);
                return null;
            }
            if (shape.isPartitioned()
                    && options.changes().onPartitionRemoved() == ChangeOptions.OnPartitionRemoved.KEEP) {
                tables.put(tables.rules().archived(tables.get(id)));
                return null;
            }
            if (whole) {
                long first = ordinalOf(places.get(0));
                Provenance provenance = provenance(origin, first, Epoch.truncatedAt(point.changed(first)));
                return versioned(new Change(route.layout(), Operation.TRUNCATE, null, null, provenance), route);
            }
            String cause = "a partition was truncated on its own, and its bounds do not say which rows it held";
            List<Slice> slices = partitions.slices(id, shape, leaves, cause);
            if (route.layout().wholeTransactions() && !out.held().isEmpty()) {
                throw new Uncertain("a partition was truncated in the midst of a transaction that must stay whole");
            }
            out.release(id);
            for (int i = 0; i < slices.size(); i++) {
                long at = ordinalOf(places.get(i));
                partitions.remove(id, slices.get(i), point.changed(at), isUnsent(at));
            }
            return null;
        }

        /** The relation's table, if this transaction's changes to it are to be dealt with. */
        private @Nullable TableId due(long oid) throws SQLException {
            TableId id = routes.tableOf(oid, begin.xid());
            TableProgress table = id == null ? null : tables.get(id);
            if (table == null || Own.isBeingCopied(table) || tables.ownerOf(oid) == null) {
                copies.streamed(begin.xid());
            }
            if (table == null) {
                routes.mayHaveOwned(oid).stream()
                        .filter(suspect -> tables.get(suspect).phase().flows() && isDue(tables.get(suspect)))
                        .forEach(suspect -> tables.changed(suspect, Drift.PARTITION_GONE));
            }
            return table != null && isDue(table) ? id : null;
        }

        private boolean isDue(TableProgress table) {
            String from = table.own(Own.FROM);
            return from.isEmpty() || begin.commitLsn() >= Long.parseLong(from);
        }

        /** Null if the change is to be skipped as an echo. */
        private @Nullable String originOf(TableId table) {
            if (writtenFor == null) {
                return source.name();
            }
            if (options.onReplicatedChange().sends(table, writtenFor, source.name())) {
                return writtenFor;
            }
            outlet.metrics().skippedReplicatedChange();
            return null;
        }

        private Change versioned(Change change, Route route) throws SQLException {
            return messages.versioned(change, route.view().known().oid(), writtenFor != null);
        }

        private long ordinalOf(int leaf) {
            return ordinal + (long) ORDINALS_PER_CHANGE * leaf;
        }

        private boolean isUnsent(long at) {
            return sent == null || !sent.covers(at);
        }

        private Provenance provenance(String origin, long at, Epoch epoch) {
            return Provenance.of(source, origin, point.changed(at), epoch, begin.commitTimeMs());
        }
    }

    /** The slice that takes a removed partition's rows from the target would take this one too. */
    private static boolean isRefill(Change change, Route route) {
        return !route.removing().isEmpty()
                && change.after() != null
                && route.removing().stream()
                        .anyMatch(slice -> Slices.mayHold(slice, change.layout(), change.newImage()));
    }

    /** Such a row may move from ahead of the watermark to behind it, where no chunk would bring its values. */
    private static boolean movesUnsentValues(Change change) {
        if (change.before() == null || change.after() == null || change.after().isComplete()) {
            return false;
        }
        Row after = change.after().filledFrom(change.before());
        int[] key = change.layout().keyIndexes();
        return !after.isComplete() && !change.before().project(key).agreesWith(after.project(key));
    }
}

package io.twinrow.postgres.capture;

import io.twinrow.common.change.Operation;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Attribute;
import io.twinrow.postgres.catalog.Catalog;
import io.twinrow.postgres.catalog.Shape;
import io.twinrow.postgres.catalog.Shape.Field;
import io.twinrow.postgres.drift.ColumnMatch;
import io.twinrow.postgres.drift.Drift;
import io.twinrow.postgres.pgoutput.MalformedMessageException;
import io.twinrow.postgres.pgoutput.Message.Relation;
import io.twinrow.postgres.pgoutput.Message.Sent;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.state.Progress;
import io.twinrow.postgres.state.TableState;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the table and the layout behind the stream's relations. It asks the catalog once each time one is described. */
final class Routes {
    private static final Duration VISIBILITY_WAIT = Duration.ofSeconds(2);

    private final PostgresSourceConfig config;
    private final Session session;
    private final Catalog catalog;
    private final Progress progress;
    private final Watch watch;
    private final Map<Long, Relation> relations = new HashMap<>();
    private final Map<Long, Optional<TableId>> owners = new HashMap<>();
    private final Map<Long, List<TableId>> suspects = new HashMap<>();
    private final Map<Long, Route> routes = new HashMap<>();
    private final Map<TableId, Layout> layouts = new HashMap<>();

    Routes(PostgresSourceConfig config, Session session, Catalog catalog, Progress progress, Watch watch) {
        this.config = config;
        this.session = session;
        this.catalog = catalog;
        this.progress = progress;
        this.watch = watch;
        watch.listen(this::forget);
    }

    void describe(Relation relation) {
        relations.put(relation.oid(), relation);
        routes.remove(relation.oid());
    }

    /** The state of the captured table that a relation is, or is a partition of. */
    @Nullable
    TableState tableOf(long oid, long xid) throws SQLException {
        Optional<TableId> owner = owners.get(oid);
        if (owner == null) {
            owner = findOwner(oid, xid);
            owners.put(oid, owner);
        }
        return owner.isEmpty() ? null : progress.tables().get(owner.get());
    }

    /**
     * For a relation that belongs to no table now. It may be a partition that came and went while the source was not
     * looking, which only its columns can suggest.
     */
    void requireNoLostPartition(long oid, long commitLsn) {
        for (TableId suspect : suspects.computeIfAbsent(oid, this::mayHaveOwned)) {
            TableState state = progress.tables().get(suspect);
            if (state.phase() == TableState.Phase.STREAMING && state.from() <= commitLsn) {
                throw Drift.needsCopy(suspect, Drift.PARTITION_GONE);
            }
        }
    }

    private List<TableId> mayHaveOwned(long oid) {
        Relation relation = relations.get(oid);
        Collection<TableState> all = progress.tables().all();
        if (relation == null
                || config.options().skips(Operation.DELETE)
                || all.stream().anyMatch(state -> state.shape().parts().containsKey(oid))) {
            return List.of();
        }
        List<String> sent = relation.columns().stream().map(Sent::name).toList();
        return all.stream()
                .filter(state -> state.shape().byRoot()
                        && !state.shape().parts().containsKey(state.shape().oid()))
                .filter(state -> namesOf(state.shape().fields()).containsAll(sent)
                        && sent.containsAll(namesOf(state.shape().captured())))
                .map(TableState::id)
                .toList();
    }

    private static List<String> namesOf(List<Field> fields) {
        return fields.stream().map(Field::name).toList();
    }

    /** Null for a partition whose rows a copy will bring. */
    @Nullable
    Route routeOf(long oid, TableState state, long xid) throws SQLException {
        Route route = routes.get(oid);
        if (route != null || !(state.shape().byRoot() || state.shape().parts().containsKey(oid))) {
            return route;
        }
        Relation relation = relations.get(oid);
        if (relation == null) {
            throw new MalformedMessageException("a row of " + state.id() + " precedes the table's description");
        }
        awaitVisible(xid);
        Shape later = watch.look(state);
        if (!state.shape().parts().containsKey(oid)) {
            Shape.Part part = later.parts().get(oid);
            if (part == null) {
                throw Drift.needsCopy(state.id(), Drift.PARTITION_GONE);
            }
            progress.putUncommitted(state.with(state.shape().withMoreParts(Map.of(oid, part))));
        }
        route = resolve(relation, state, later);
        routes.put(oid, route);
        return route;
    }

    /** For a table whose description in the stream may no longer be understood. */
    Layout knownLayout(TableState state) throws SQLException {
        return state.shape().layout(state.id(), catalog.types());
    }

    List<Long> parentsFirst(List<Long> tables) throws SQLException {
        return catalog.parentsFirst(tables);
    }

    private Optional<TableId> findOwner(long oid, long xid) throws SQLException {
        List<TableState> active = progress.tables().all().stream()
                .filter(state -> state.phase() != TableState.Phase.RETIRED)
                .toList();
        for (TableState state : active) {
            if (state.shape().parts().containsKey(oid)) {
                return Optional.of(state.id());
            }
        }
        awaitVisible(xid);
        long root = catalog.rootOf(oid);
        return active.stream()
                .filter(state -> state.shape().oid() == root)
                .map(TableState::id)
                .findFirst();
    }

    private Route resolve(Relation relation, TableState state, Shape later) throws SQLException {
        Shape earlier = state.shape();
        List<Sent> sent = relation.columns();
        List<Integer> numbers = ColumnMatch.numbers(sent, earlier, later, relation.oid() == earlier.oid())
                .filter(found -> found.containsAll(later.key()))
                .orElseThrow(
                        () -> Drift.needsCopy(state.id(), "its columns changed in a way that the log leaves unclear"));
        List<Field> fields = new ArrayList<>();
        for (int i = 0; i < sent.size(); i++) {
            if (numbers.get(i) != ColumnMatch.GONE) {
                fields.add(field(state.id(), sent.get(i), numbers.get(i), earlier, later));
            }
        }
        fields.sort(Comparator.comparing(Field::number));
        Layout layout = intern(later.withFields(fields).layout(state.id(), catalog.types()));
        int[] columns = layout.columns().stream()
                .mapToInt(column -> numbers.indexOf(column.number()))
                .toArray();
        int[] oldImage = layout.indexesOf(layout.oldImage());
        if (config.needsOldRows()
                && Arrays.stream(oldImage)
                        .anyMatch(column -> !sent.get(columns[column]).identity())) {
            throw Drift.needsCopy(state.id(), "its replica identity changed, so the log lacks old keys or rows");
        }
        boolean same = Arrays.equals(columns, IntStream.range(0, sent.size()).toArray());
        return new Route(layout, sent.size(), same ? null : columns, oldImage);
    }

    /** The column as the stream has it. NOT NULL holds only if it does on both sides of the stream's position. */
    private Field field(TableId table, Sent sent, int number, Shape earlier, Shape later) throws SQLException {
        Optional<Field> before = earlier.field(number);
        Field field = later.field(number).or(() -> before).orElseThrow();
        boolean notNull = field.attribute().notNull()
                && before.filter(old -> old.attribute().notNull()).isPresent();
        var attribute =
                new Attribute(number, sent.name(), sent.type(), sent.typmod(), notNull, false, 0, null, List.of());
        boolean captured = field.captured()
                && (later.key().contains(number) || config.options().filter().captures(table, sent.name()));
        if (captured && before.isPresent()) {
            watch.drift().checkType(table, before.get().attribute(), attribute);
        }
        if (captured && later.field(number).isPresent()) {
            watch.drift().checkType(table, attribute, field.attribute());
        }
        return new Field(attribute, captured, field.fill());
    }

    /** The partitions of a table share one instance, by which the emitter knows it. */
    private Layout intern(Layout layout) {
        return layouts.merge(layout.table(), layout, (known, fresh) -> known.equals(fresh) ? known : fresh);
    }

    /** A commit is streamed before queries can see it, and it may have altered the table. */
    private void awaitVisible(long xid) throws SQLException {
        long deadline = System.nanoTime() + VISIBILITY_WAIT.toNanos();
        while (session.test(
                "SELECT EXISTS (SELECT FROM pg_locks WHERE transactionid = ?::xid AND mode = 'ExclusiveLock')", xid)) {
            if (System.nanoTime() - deadline > 0) {
                throw new SQLException(
                        "Transaction " + xid + " has committed, but still waits for a standby", Session.LOCK_NOT_FREE);
            }
            LockSupport.parkNanos(2_000_000);
        }
    }

    private void forget(@Nullable TableId table) {
        if (table == null) {
            owners.clear();
            suspects.clear();
        } else {
            routes.values().removeIf(route -> route.layout().table().equals(table));
        }
    }
}

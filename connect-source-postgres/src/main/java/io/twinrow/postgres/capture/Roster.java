package io.twinrow.postgres.capture;

import static java.util.stream.Collectors.toSet;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.lifecycle.Lifecycle;
import io.twinrow.common.lifecycle.Phase;
import io.twinrow.common.lifecycle.Sent;
import io.twinrow.common.lifecycle.TableProgress;
import io.twinrow.common.lifecycle.Why;
import io.twinrow.common.table.KeyChoice;
import io.twinrow.common.table.TableFault;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Catalog;
import io.twinrow.postgres.catalog.CatalogTable;
import io.twinrow.postgres.catalog.Leaf;
import io.twinrow.postgres.catalog.Shape;
import io.twinrow.postgres.catalog.TablePlan;
import io.twinrow.postgres.copy.Copies;
import io.twinrow.postgres.copy.Due;
import io.twinrow.postgres.copy.Line;
import io.twinrow.postgres.drift.Evidence;
import io.twinrow.postgres.server.Locks;
import io.twinrow.postgres.server.Publication;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.server.Visibility;
import io.twinrow.postgres.state.Journal;
import io.twinrow.postgres.state.Outlet;
import io.twinrow.postgres.state.Outline;
import io.twinrow.postgres.state.Own;
import io.twinrow.postgres.state.Tables;
import io.twinrow.postgres.tracking.Tracking;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the tables' progress, and the publication, in line with the options and the catalog. Each sweep goes by how things
 * are and not by what has happened, so it also puts right whatever a replay of the journal has set back.
 */
final class Roster {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);
    private static final int TABLES_PER_BREATH = 100;

    /** The table is locked or closed to this role, or has just been altered, dropped or published by another. */
    private static final String PASSING = "55P03|40P01|42501|42703|42704|42710|42809|42P01|3F000";

    private final Outlet outlet;
    private final Tables tables;
    private final Lifecycle rules;
    private final Line line;
    private final Catalog catalog;
    private final Publisher publisher;
    private final Watch watch;
    private final Tracking tracking;
    private final Copies copies;
    private final Newcomers newcomers;
    private final Map<TableId, CatalogTable> lastSeen = new HashMap<>();

    /** The flowing tables for which nothing is to be done while the catalog shows them so. */
    private final Map<TableId, CatalogTable> inOrder = new HashMap<>();

    private final Map<TableId, Instant> obstructedSince = new HashMap<>();
    private final Map<TableId, KeyChoice> loggedKeys = new HashMap<>();

    Roster(Outlet outlet, Line line, Publisher publisher, Watch watch, Tracking tracking, Copies copies) {
        this.outlet = outlet;
        this.line = line;
        this.publisher = publisher;
        this.watch = watch;
        this.tracking = tracking;
        this.copies = copies;
        tables = outlet.tables();
        rules = tables.rules();
        catalog = line.catalog();
        newcomers = new Newcomers(outlet, line);
    }

    /** Where topics collide, a table whose name needs no change is the one that keeps its topic's plain name. */
    static List<CatalogTable> plainNamesFirst(List<CatalogTable> tables) {
        return tables.stream()
                .sorted(Comparator.comparing(
                        table -> !(table.id().schema() + table.id().name()).matches("[\\w-]*")))
                .toList();
    }

    /** Whether the failure concerns one table, and may not happen at the next try. */
    static boolean isPassing(SQLException failure) {
        return String.valueOf(failure.getSQLState()).matches(PASSING);
    }

    /** What keeps a table from being published and copied. */
    static @Nullable TableFault obstacle(Catalog catalog, CatalogTable table) {
        return obstacle(catalog, table, true);
    }

    private static @Nullable TableFault obstacle(Catalog catalog, CatalogTable table, boolean withGrants) {
        try {
            TablePlan plan = catalog.plan(table);
            return Stream.concat(plan.findings().stream(), withGrants ? plan.missingGrants().stream() : Stream.of())
                    .map(finding -> new TableFault(table.id(), finding.cause(), finding.remedy()))
                    .findFirst()
                    .orElse(null);
        } catch (ReplicationException e) {
            return TableFault.of(table.id(), e);
        }
    }

    /**
     * Call it between transactions.
     *
     * @param starting whether what it finds may have been so for long
     * @param caughtUp whether the stream has brought all of the journal that earlier tasks wrote
     * @param breath keeps the stream alive during a long sweep
     */
    void sweep(boolean starting, boolean caughtUp, Session.Work<?> breath) throws SQLException {
        new Sweep(starting, caughtUp).run(breath);
    }

    private final class Sweep {
        private final boolean starting;
        private final boolean caughtUp;
        private final Screens screens = new Screens(outlet.config().options(), tables, catalog);
        private final List<Due> due = new ArrayList<>();
        private final Set<Long> wanted = new HashSet<>();
        private final Map<Long, TableId> members = new HashMap<>();

        /** Under {@code no_data} their writes are lost, so a task must not count as started. */
        private final Set<TableId> unpublished = new HashSet<>();

        private @Nullable Locks locks;
        private boolean complete = true;

        Sweep(boolean starting, boolean caughtUp) {
            this.starting = starting;
            this.caughtUp = caughtUp;
        }

        void run(Session.Work<?> breath) throws SQLException {
            Session session = line.session();
            tracking.upkeep();
            long horizon = new Evidence(session).horizon();
            Watch.Look look = session.inTransaction(() -> {
                members.putAll(Publication.members(session, outlet.config().publicationName()));
                return new Watch.Look(catalog.captured(), Visibility.of(session));
            });
            copies.seenBy(look.snapshot());
            retire(look.tables());
            int count = 0;
            for (CatalogTable table : plainNamesFirst(look.tables())) {
                attempt(table.id(), () -> examine(table, look.snapshot(), horizon));
                if (++count % TABLES_PER_BREATH == 0) {
                    breath.run();
                }
            }
            for (Map.Entry<Long, TableId> member : members.entrySet()) {
                if (!wanted.contains(member.getKey())
                        && !tracking.needs(member.getValue())
                        && !locks().isBusy(member.getKey())) {
                    attempt(member.getValue(), () -> publisher.unpublish(member.getValue()));
                }
            }
            if (starting && !unpublished.isEmpty()) {
                throw new SQLException(
                        unpublished.iterator().next()
                                + " is locked, and must be published before its changes can be read",
                        Session.LOCK_NOT_FREE);
            }
            if (caughtUp) {
                copies.offer(due, catalog);
            }
            if (caughtUp && complete && tables.isSettled()) {
                outlet.place().setHorizon(horizon);
            }
            tables.upkeep();
        }

        private void retire(List<CatalogTable> captured) throws SQLException {
            Set<TableId> present = captured.stream().map(CatalogTable::id).collect(toSet());
            Stream.of(lastSeen, inOrder, obstructedSince, loggedKeys)
                    .forEach(map -> map.keySet().retainAll(present));
            Set<TableId> ofExtensions = null;
            for (TableProgress table : tables.all()) {
                TableId id = table.table();
                boolean selected = outlet.config().options().filter().captures(id);
                if (present.contains(id) || tables.isAwaited(id) || (table.phase() == Phase.GONE && selected)) {
                    continue;
                }
                ofExtensions = ofExtensions != null ? ofExtensions : catalog.ofExtensions();
                if (!selected || ofExtensions.contains(id)) {
                    tables.put(rules.deselected(table));
                } else if (table.phase().flows()) {
                    watch.missing(id);
                } else {
                    tables.dropped(table);
                }
            }
        }

        private void examine(CatalogTable found, Visibility snapshot, long horizon) throws SQLException {
            TableId id = found.id();
            TableProgress table = tables.find(id);
            wanted.addAll(found.oids());
            if (table != null && table.phase().flows() && tables.view(id) != null && found.equals(inOrder.get(id))) {
                if (tables.put(rules.review(table, null)).phase().flows()) {
                    flowing(found, snapshot);
                }
                return;
            }
            inOrder.remove(id);
            protectWrites(found);
            if (tables.isAwaited(id)) {
                return;
            }
            CatalogTable last = lastSeen.put(id, found);
            table = table != null ? table : met(found);
            if (!table.phase().flows() && last != null && !last.isBuiltLike(found)) {
                table = rules.changed(table, "it was altered");
            }
            boolean flowed = table.phase().flows();
            TableFault obstacle = flowed ? obstacleInFlow(found) : obstacle(catalog, found);
            Screens.Reviewed reviewed = screens.review(starting ? rules.longAgo(table) : table, found, obstacle);
            table = tables.put(reviewed.table());
            if (table.phase().flows() && flowing(found, snapshot)) {
                upkeep(found);
                return;
            }
            table = tables.put(starting ? rules.longAgo(tables.get(id)) : tables.get(id));
            if (rules.isDue(table) && !reviewed.blocked() && (flowed ? obstacle(catalog, found) : obstacle) == null) {
                prepare(table, catalog.plan(found), horizon);
            }
        }

        /** A reset has forgotten the tables, but not that those in the publication were sent. */
        private TableProgress met(CatalogTable found) throws SQLException {
            boolean published = found.oids().stream().anyMatch(members::containsKey);
            TableProgress table =
                    tables.found(found, published ? 0 : line.session().currentLsn());
            return publisher.comment().again() && published ? table.with(Sent.PART) : table;
        }

        /** A migration that drops a primary key must not leave the application unable to update the table. */
        private void protectWrites(CatalogTable found) throws SQLException {
            for (Leaf leaf : found.leaves()) {
                for (long oid : List.of(leaf.oid(), found.oid())) {
                    TableId member = members.get(oid);
                    if (member != null
                            && TablePlan.breaksWrites(
                                    found, leaf, outlet.config(), line.session().majorVersion())) {
                        if (locks().isBusy(oid)) {
                            throw new SQLException("It is locked", Session.LOCK_NOT_FREE);
                        }
                        LOG.warn("{}: it leaves the publication, where the server would refuse to update it", member);
                        publisher.unpublish(member);
                        members.remove(oid);
                    }
                }
            }
        }

        /** The grants matter only for a copy. A new partition, like a new table, has a moment to get its identity. */
        private @Nullable TableFault obstacleInFlow(CatalogTable found) {
            List<Leaf> known = found.leaves().stream()
                    .filter(leaf -> found.id().equals(tables.ownerOf(leaf.oid())))
                    .toList();
            boolean all = known.size() == found.leaves().size();
            TableFault obstacle = obstacle(catalog, found, !all && !new Outline(tables.get(found.id())).byRoot());
            if (obstacle == null) {
                obstructedSince.remove(found.id());
                return null;
            }
            Instant since = obstructedSince.computeIfAbsent(found.id(), unused -> Instant.now());
            boolean replaced = found.oid() != new Outline(tables.get(found.id())).oid();
            boolean inGrace = !starting
                    && since.plus(Lifecycle.QUIET).isAfter(Instant.now())
                    && (replaced || (!all && obstacle(catalog, found.as(found.id(), known), false) == null));
            return inGrace ? null : obstacle;
        }

        /** Tells whether the table's changes still flow. */
        private boolean flowing(CatalogTable found, Visibility snapshot) throws SQLException {
            TableId id = found.id();
            TableProgress table = tables.get(id);
            tables.keep(id);
            if (found.oid() != new Outline(table).oid()) {
                tables.changed(id, "another table has taken its name");
            } else if (!table.own(Own.DOUBT).isEmpty()) {
                tables.changed(id, table.own(Own.DOUBT));
            } else {
                watch.observe(found, snapshot);
            }
            table = tables.get(id);
            if (caughtUp && Own.isBeingCopied(table) && !copies.has(id) && copies.canResume(table)) {
                due.add(new Due(found, List.of()));
            }
            if (tables.get(id).phase().flows()) {
                unwant(found, new Outline(table).byRoot());
            }
            return tables.get(id).phase().flows();
        }

        private void upkeep(CatalogTable found) throws SQLException {
            TableId id = found.id();
            Shape shape = tables.latest(id);
            TablePlan plan = catalog.plan(found);
            if (tables.layout(id) == null) {
                tables.intern(shape.layout(id, catalog.types()));
            }
            if (obstructedSince.containsKey(id)) {
                return;
            }
            tracking.follow(plan);
            if (shape.leaves(false).size() == found.leaves().size()
                    && plan.lackingIdentity().isEmpty()) {
                inOrder.put(id, found);
            } else if (publisher.publish(plan, shape.byRoot(), this::locks) && !shape.byRoot()) {
                CatalogTable published = catalog.table(found.oid())
                        .filter(found::isBuiltLike)
                        .filter(now -> now.oids().equals(found.oids()))
                        .orElse(null);
                if (published != null) {
                    newcomers.admit(published).ifPresent(due::add);
                }
            }
        }

        private void prepare(TableProgress table, TablePlan plan, long horizon) throws SQLException {
            CatalogTable found = plan.table();
            boolean byRoot = plan.canPublishRoot();
            if (table.standing().why() == Why.NO_COPY) {
                unpublished.add(found.id());
            }
            if (!plan.keyChoice().equals(loggedKeys.put(found.id(), plan.keyChoice()))) {
                tables.intern(plan.layout(catalog.types()));
                LOG.info(
                        "{}: captured to topic {} by its {}", found.id(), tables.topicOf(found.id()), plan.keyChoice());
                if (!found.unsent().isEmpty()) {
                    LOG.warn(
                            "{}: the server does not send the generated columns {}, so records lack them",
                            found.id(),
                            found.unsent());
                }
            }
            tracking.follow(plan);
            if (!publisher.publish(plan, byRoot, this::locks)) {
                return;
            }
            unwant(found, byRoot);
            if (table.standing().why() != Why.NO_COPY) {
                due.add(new Due(found, List.of()));
                return;
            }
            CatalogTable published = catalog.table(found.oid())
                    .filter(now -> now.isBuiltLike(found) && now.oids().equals(found.oids()))
                    .orElse(null);
            if (published != null && catalog.plan(published).isPublished()) {
                line.journal()
                        .start(
                                Journal.Kind.STREAM,
                                tables.withTopic(table),
                                catalog.plan(published).shape(),
                                Map.of(),
                                horizon);
                unpublished.remove(found.id());
            }
        }

        /** A partitioned table is published by its root or by its leaves, and not by both. */
        private void unwant(CatalogTable found, boolean byRoot) {
            if (byRoot) {
                found.leaves().forEach(leaf -> wanted.remove(leaf.oid()));
            } else if (found.partitioned()) {
                wanted.remove(found.oid());
            }
        }

        private Locks locks() throws SQLException {
            locks = locks != null ? locks : new Locks(line.session());
            return locks;
        }

        private void attempt(TableId table, Action action) throws SQLException {
            try {
                action.run();
            } catch (SQLException e) {
                if (!isPassing(e)) {
                    throw e;
                }
                complete = false;
                LOG.warn("{}: it is locked or being altered, and will be tried again: {}", table, e.getMessage());
            }
        }
    }

    private interface Action {
        void run() throws SQLException;
    }
}

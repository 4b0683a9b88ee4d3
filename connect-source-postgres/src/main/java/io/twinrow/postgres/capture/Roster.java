package io.twinrow.postgres.capture;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.source.OnReplicatedChange;
import io.twinrow.common.source.RecopyRequests;
import io.twinrow.common.source.SnapshotMode;
import io.twinrow.common.source.Topics;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Catalog;
import io.twinrow.postgres.catalog.CatalogTable;
import io.twinrow.postgres.catalog.Leaf;
import io.twinrow.postgres.catalog.TablePlan;
import io.twinrow.postgres.copy.CopyJob;
import io.twinrow.postgres.drift.Drift;
import io.twinrow.postgres.server.Finding;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Publication;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.state.Journal;
import io.twinrow.postgres.state.Progress;
import io.twinrow.postgres.state.TableState;
import io.twinrow.postgres.state.TableState.Phase;
import io.twinrow.postgres.tracking.Tracking;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the captured tables, and the publication, in line with the options and the catalog. */
final class Roster {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

    /** A migration often creates a table in one transaction and gives it its key or identity in the next. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    private final PostgresSourceConfig config;
    private final Session session;
    private final Catalog catalog;
    private final Ledger ledger;
    private final Progress progress;
    private final Watch watch;
    private final Tracking tracking;
    private final Admission admission;
    private final Map<TableId, CatalogTable> settled = new HashMap<>();
    private final Map<TableId, Instant> refusedSince = new HashMap<>();

    Roster(
            PostgresSourceConfig config,
            Session session,
            Catalog catalog,
            Ledger ledger,
            Progress progress,
            Watch watch,
            Tracking tracking,
            Topics topics)
            throws SQLException {
        this.config = config;
        this.session = session;
        this.catalog = catalog;
        this.ledger = ledger;
        this.progress = progress;
        this.watch = watch;
        this.tracking = tracking;
        admission = new Admission(config.options(), topics, progress.tables());
        // Just long enough for ALTER PUBLICATION to displace autovacuum. Its lock blocks no write.
        session.execute("SET lock_timeout = '1500ms'");
    }

    /**
     * Call it between transactions. It returns the tables that await a copy.
     *
     * @param busy tables that are being copied, and are left alone
     * @param starting whether to write the journal in any case, and to refuse a table without delay
     */
    List<CopyJob> reconcile(Set<TableId> busy, boolean starting) throws SQLException {
        List<CatalogTable> tables = catalog.captured();
        List<TableState> retired = retire(tables, busy);
        List<TablePlan> unsettled = new ArrayList<>();
        List<Finding> findings = new ArrayList<>();
        for (CatalogTable table : Admission.plainNamesFirst(tables)) {
            if (!busy.contains(table.id()) && !table.equals(settled.get(table.id()))) {
                examine(table, starting, findings).ifPresent(unsettled::add);
            }
        }
        Finding.refuse(findings);
        tracking.follow(tables);
        if (starting || !retired.isEmpty() || unsettled.stream().anyMatch(this::needsPublishing)) {
            ledger.write(() -> publish(tables, unsettled, retired));
            watch.tablesChanged();
            return jobs(catalog.tables(oids(unsettled)));
        }
        return jobs(unsettled.stream().map(TablePlan::table).toList());
    }

    private List<TableState> retire(List<CatalogTable> tables, Set<TableId> busy) throws SQLException {
        Map<TableId, Long> oids = tables.stream().collect(Collectors.toMap(CatalogTable::id, CatalogTable::oid));
        List<TableState> retired = new ArrayList<>();
        for (TableState state : progress.tables().all()) {
            if (state.phase() == Phase.RETIRED || busy.contains(state.id())) {
                continue;
            }
            boolean absent = !oids.containsKey(state.id());
            if (!config.options().filter().captures(state.id()) || (absent && state.phase() == Phase.AWAITING_COPY)) {
                LOG.info("{}: no longer captured", state.id());
                retired.add(state.in(Phase.RETIRED));
            } else if (absent || (isReplaced(state, oids) && !admission.isDue(state.id(), state))) {
                watch.gone(state);
            }
        }
        return retired;
    }

    /** A table that awaits a copy is copied as it is by then. */
    private static boolean isReplaced(TableState state, Map<TableId, Long> oids) {
        return state.phase().nextCopy().isEmpty()
                && !Long.valueOf(state.shape().oid()).equals(oids.get(state.id()));
    }

    /** Returns the table's plan if there is something to do for it. */
    private Optional<TablePlan> examine(CatalogTable table, boolean starting, List<Finding> refusals)
            throws SQLException {
        TableId id = table.id();
        TableState state = progress.tables().find(id);
        TablePlan plan = catalog.plan(table);
        boolean inOrder = false;
        if (state != null
                && !admission.isDue(id, state)
                && state.phase().nextCopy().isEmpty()) {
            if (watch.isGone(id)) {
                return Optional.empty();
            }
            requireLogged(state, table);
            if (state.phase() == Phase.STREAMING) {
                inOrder = watch.observe(state, plan).parts().size()
                        == table.leaves().size();
            } else if (state.phase() == Phase.REWRITTEN) {
                throw Drift.rewritten(id, Drift.widenedByRewrite(state.shape(), plan.shape()));
            } else if (config.options().snapshotMode() == SnapshotMode.NO_DATA) {
                throw Drift.needsCopy(id, "the task stopped while it sent the first rows of a new partition");
            }
        }
        List<Finding> findings = new ArrayList<>(plan.findings());
        if (!inOrder) {
            findings.addAll(plan.missingGrants());
        }
        if (!findings.isEmpty()) {
            if (starting
                    || refusedSince
                            .computeIfAbsent(id, unused -> Instant.now())
                            .plus(GRACE)
                            .isBefore(Instant.now())) {
                refusals.addAll(findings);
            }
            return Optional.empty();
        }
        refusedSince.remove(id);
        if (inOrder && plan.lackingIdentity().isEmpty()) {
            settled.put(id, table);
            return Optional.empty();
        }
        return Optional.of(plan);
    }

    /** PostgreSQL keeps a published table logged, but not the partitions of a published root. */
    private void requireLogged(TableState state, CatalogTable table) throws SQLException {
        boolean found = state.phase() == Phase.STREAMING
                && state.shape().byRoot()
                && !table.leaves().stream().allMatch(Leaf::logged);
        if (found) {
            ledger.record(List.of(state.in(Phase.UNLOGGED)));
        }
        if (found || state.phase() == Phase.UNLOGGED) {
            throw new ReplicationException(
                    state.id(),
                    "a partition has been unlogged or foreign, so changes may be missing",
                    "make all its partitions logged, and " + RecopyRequests.remedy(state.id()));
        }
    }

    private boolean needsPublishing(TablePlan plan) {
        return isAdmitted(plan)
                || !plan.lackingIdentity().isEmpty()
                || members(plan.table()).containsValue(false);
    }

    /** Whether the table's state is to be written afresh. */
    private boolean isAdmitted(TablePlan plan) {
        TableState state = progress.tables().find(plan.id());
        return state == null
                || admission.isDue(plan.id(), state)
                || state.phase() == Phase.PARTITION_BEGUN
                || state.shape().oid() != plan.table().oid();
    }

    /** All in one transaction: no table is ever published without the identity that it needs. */
    private Journal publish(List<CatalogTable> tables, List<TablePlan> plans, List<TableState> retired)
            throws SQLException {
        String alter = "ALTER PUBLICATION " + Session.quote(config.publicationName());
        Map<Long, TableId> unwanted = new HashMap<>(Publication.members(session, config.publicationName()));
        for (CatalogTable table : tables) {
            members(table).keySet().forEach(member -> unwanted.remove(member.oid()));
        }
        unwanted.values().removeIf(tracking::needs);
        for (TableId member : unwanted.values()) {
            session.execute(alter + " DROP TABLE ONLY " + Session.quote(member));
        }
        for (TablePlan plan : plans) {
            for (Map.Entry<Member, Boolean> member : members(plan.table()).entrySet()) {
                if (!member.getValue()) {
                    session.execute(alter + " ADD TABLE ONLY "
                            + Session.quote(member.getKey().id()));
                }
            }
        }
        setIdentities(plans);
        String actions = Publication.actionsFor(config.options());
        if (!actions.equals(ledger.journal().actions())) {
            session.execute(alter + " SET " + Publication.parametersFor(config.options(), session.majorVersion()));
        }
        List<TableState> changed = new ArrayList<>(retired);
        long lsn = session.currentLsn();
        for (CatalogTable table : Admission.plainNamesFirst(catalog.tables(oids(plans)))) {
            TablePlan plan = catalog.plan(table);
            if (isAdmitted(plan)) {
                changed.add(admission.admit(plan, progress.tables().find(table.id()), lsn));
                watch.admitted(table.id());
            }
        }
        return ledger.journal()
                .next(changed)
                .publishing(actions, config.options().onReplicatedChange() == OnReplicatedChange.SKIP);
    }

    private void setIdentities(List<TablePlan> plans) throws SQLException {
        session.execute("SET LOCAL lock_timeout = '100ms'"); // The application queues behind an ALTER that waits.
        for (TablePlan plan : plans) {
            for (Leaf leaf : plan.lackingIdentity()) {
                LOG.info("{}: running {}", plan.id(), plan.identityStatement(leaf));
                session.execute(plan.identityStatement(leaf));
            }
        }
    }

    private record Member(long oid, TableId id) {}

    /** What the publication must list for a table, and whether it does. */
    private Map<Member, Boolean> members(CatalogTable table) {
        TableState state = progress.tables().find(table.id());
        boolean byRoot = (state != null && state.phase() == Phase.STREAMING && !admission.isDue(table.id(), state))
                ? state.shape().byRoot()
                : catalog.plan(table).canPublishRoot();
        if (byRoot) {
            return Map.of(new Member(table.oid(), table.id()), table.membership() != 0);
        }
        return table.leaves().stream()
                .collect(Collectors.toMap(leaf -> new Member(leaf.oid(), leaf.id()), leaf -> leaf.membership() != 0));
    }

    private List<CopyJob> jobs(List<CatalogTable> tables) {
        List<CopyJob> jobs = new ArrayList<>();
        for (CatalogTable table : tables) {
            TableState state = progress.tables().find(table.id());
            if (state == null || members(table).containsValue(false)) {
                continue; // It was renamed, or gained a partition, a moment ago.
            }
            List<Long> newLeaves = table.leaves().stream()
                    .map(Leaf::oid)
                    .filter(oid -> !state.shape().parts().containsKey(oid))
                    .toList();
            if (state.phase().nextCopy().isPresent()) {
                jobs.add(new CopyJob(table, List.of()));
            } else if (!state.shape().byRoot() && !newLeaves.isEmpty()) {
                jobs.add(new CopyJob(table, newLeaves));
            }
        }
        return jobs;
    }

    private static List<Long> oids(List<TablePlan> plans) {
        return plans.stream().map(plan -> plan.table().oid()).toList();
    }
}

package io.twinrow.jdbc.batch;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.table.TableId;
import io.twinrow.common.task.Retries;
import io.twinrow.jdbc.apply.BadRowException;
import io.twinrow.jdbc.apply.NoEffectException;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.config.TableOptions;
import io.twinrow.jdbc.dialect.Refusal;
import io.twinrow.jdbc.hold.TableTrouble;
import io.twinrow.jdbc.intake.Step;
import io.twinrow.jdbc.progress.ContestedException;
import io.twinrow.jdbc.progress.Lane;
import io.twinrow.jdbc.progress.OwnTable;
import io.twinrow.jdbc.progress.Stage;
import io.twinrow.jdbc.progress.Twin;
import io.twinrow.jdbc.target.SharedTarget;
import io.twinrow.jdbc.target.Target;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One session's open transaction, and what it knows of its tables.
 *
 * <p>Invariant: a failure while a record is in focus is that table's trouble, and any other is the task's.
 */
final class Workspace {
    private static final Logger LOG = LoggerFactory.getLogger(Workspace.class);

    private final Target target;
    private final SinkConfig config;
    private final boolean aside;
    private final Map<Twin, TwinTable> tables = new HashMap<>();
    private boolean inTransaction;

    /** Whether the open transaction holds rows, which may be only the first part of a source's transaction. */
    private boolean midTransaction;

    private final List<Step> followed = new ArrayList<>();
    private @Nullable Lane focus;
    private long focusOffset;

    /** Only a session that is aside may do work that would keep other tables waiting. */
    Workspace(Target target, SinkConfig config, boolean aside) {
        this.target = target;
        this.config = config;
        this.aside = aside;
    }

    Target target() {
        return target;
    }

    SinkConfig config() {
        return config;
    }

    TwinTable table(Twin twin) {
        TwinTable table = tables.get(twin);
        if (table == null) {
            TableOptions options = config.optionsOf(twin.sourceTable());
            table = new TwinTable(
                    target,
                    twin,
                    Stage.parentOf(twin).isPresent() ? options.forStaging() : options,
                    config.usesDeadLetters());
            tables.put(twin, table);
        }
        return table;
    }

    Collection<TwinTable> tables() {
        return tables.values();
    }

    void forget(Twin twin) {
        tables.remove(twin);
    }

    void begin(String origin) throws SQLException {
        if (!inTransaction) {
            Lane was = focus;
            focus = null;
            target.begin(origin);
            focus = was;
            inTransaction = true;
        }
    }

    void commit() throws SQLException {
        target.commit();
        ended();
    }

    private void ended() {
        inTransaction = false;
        midTransaction = false;
        followed.clear();
    }

    /** The open transaction has a table follow this step's layout. */
    void follows(Step step) {
        followed.add(step);
    }

    void wroteRows() {
        midTransaction = true;
    }

    void commitUnlessMidTransaction() throws SQLException {
        if (!midTransaction) {
            commit();
        }
    }

    /** Call it before DDL that commits. */
    void refuseDdlMidTransaction() throws LayoutMidTransactionException {
        if (midTransaction) {
            throw new LayoutMidTransactionException(followed);
        }
    }

    void rollback() throws SQLException {
        target.rollback();
        ended();
    }

    /** A staged table's state stays locked for as long as another task merges its copy, which is no fault. */
    void lock(Set<Twin> twins, boolean exclusive) throws SQLException {
        try {
            target.progress()
                    .lock(twins, exclusive)
                    .forEach((twin, state) -> table(twin).locked(state));
        } catch (SQLException e) {
            if (focus != null
                    && Blocking.explains(e)
                    && table(focus.twin()).state().isStaging()) {
                throw TableTrouble.copying(focus, focusOffset);
            }
            throw e;
        }
    }

    /** Call it after writing to the tables: only then do the locks keep them from changing before the commit. */
    void requireUnchanged(Collection<TwinTable> written) throws SQLException {
        Map<TableId, String> known = new HashMap<>();
        for (TwinTable table : written) {
            String stamp = table.description().stamp();
            if (stamp != null) {
                known.put(table.name(), stamp);
            }
        }
        if (!known.isEmpty() && !known.equals(target.catalog().stamps(known.keySet()))) {
            throw new ContestedException("the definition of one of " + known.keySet(), null);
        }
    }

    void focusOn(Step step) {
        focusOn(step.lane(), step.offset());
    }

    void focusOn(@Nullable Lane lane, long offset) {
        focus = lane;
        focusOffset = offset;
    }

    void unfocus() {
        focus = null;
    }

    /** Sends the record in focus aside, unless this session is. */
    void requireAside(String work) {
        if (!aside) {
            throw TableTrouble.slow(requireNonNull(focus), focusOffset, work);
        }
    }

    void requireAsideToCopy() {
        if (!aside) {
            throw TableTrouble.copying(requireNonNull(focus), focusOffset);
        }
    }

    /** Runs work that starts with no record in focus. */
    void run(SharedTarget.Work work) throws SQLException {
        focus = null;
        try {
            work.run();
        } catch (BadRowException e) {
            throw focus == null ? e : badRow(focus, e);
        } catch (ReplicationException e) {
            throw focus == null
                    ? e
                    : trouble(e instanceof NoEffectException ? TableTrouble.Kind.BLOCKED : TableTrouble.Kind.FAULT, e);
        } catch (SQLException e) {
            if (Blocking.explains(e)) {
                throw blocked(e);
            }
            if (focus == null || Retries.mayPass(e)) {
                throw e;
            }
            throw trouble(
                    TableTrouble.Kind.FAULT,
                    new ReplicationException(
                            focus.twin().target(),
                            "the target refused: " + e.getMessage(),
                            "correct that in the target",
                            e));
        }
    }

    private SQLException blocked(SQLException timeout) throws SQLException {
        Lane lane = focus;
        rollback();
        if (lane == null) {
            List<TableId> own =
                    Stream.of(OwnTable.values()).map(table -> table.id(config)).toList();
            return new SQLTransientException(
                    "the sink waits, in its own tables, for a lock"
                            + Blocking.by(target.catalog().blockers(own)),
                    "55P03",
                    timeout);
        }
        TableId table = table(lane.twin()).name();
        throw trouble(
                TableTrouble.Kind.BLOCKED,
                new ReplicationException(
                        table,
                        "the sink waits for a lock"
                                + Blocking.by(target.catalog().blockers(List.of(table))),
                        "end that transaction, or let it finish",
                        timeout));
    }

    private TableTrouble badRow(Lane lane, BadRowException row) throws SQLException {
        TwinTable table = table(lane.twin());
        List<String> partitions = table.state().lackingPartitions();
        if (row.refusal().kind() == Refusal.Kind.NO_PARTITION && !partitions.isEmpty()) {
            return trouble(
                    TableTrouble.Kind.FAULT,
                    new ReplicationException(
                            table.name(),
                            row.problem(),
                            "create the source's partition, which is the first of these that the target lacks: "
                                    + String.join("; ", partitions)));
        }
        if (!row.isCurable() || row.refusal().cure().isEmpty()) {
            return trouble(TableTrouble.Kind.FAULT, row);
        }
        // A new label can be used only once it is committed.
        rollback();
        for (String ddl : row.refusal().cure()) {
            try {
                target.catalog().execute(ddl);
            } catch (SQLException e) {
                return trouble(
                        TableTrouble.Kind.FAULT,
                        new ReplicationException(
                                table.name(),
                                row.problem() + ", and the sink cannot add it: " + e.getMessage(),
                                "run " + ddl,
                                e));
            }
            LOG.info("{}: ran {}", table.name(), ddl);
        }
        commit();
        return TableTrouble.slow(lane, focusOffset, "its row is written again");
    }

    private TableTrouble trouble(TableTrouble.Kind kind, ReplicationException failure) {
        return TableTrouble.of(kind, requireNonNull(focus), focusOffset, failure);
    }
}

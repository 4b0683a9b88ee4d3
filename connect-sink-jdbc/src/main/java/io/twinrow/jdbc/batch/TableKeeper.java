package io.twinrow.jdbc.batch;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.notice.NewPartition;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.Names;
import io.twinrow.common.table.TableId;
import io.twinrow.common.task.Retries;
import io.twinrow.jdbc.config.TableOptions;
import io.twinrow.jdbc.dialect.Attempt;
import io.twinrow.jdbc.dialect.Catalog;
import io.twinrow.jdbc.dialect.RacingDdl;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.intake.Step;
import io.twinrow.jdbc.progress.EpochRule;
import io.twinrow.jdbc.progress.OwnTable;
import io.twinrow.jdbc.progress.Stage;
import io.twinrow.jdbc.progress.Twin;
import io.twinrow.jdbc.progress.TwinState;
import io.twinrow.jdbc.schema.Alteration;
import io.twinrow.jdbc.schema.Evolution;
import io.twinrow.jdbc.schema.KnownColumns;
import io.twinrow.jdbc.schema.OwnColumns;
import io.twinrow.jdbc.schema.Renaming;
import io.twinrow.jdbc.schema.TableDefinition;
import io.twinrow.jdbc.target.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates and alters a target table for a layout, as far as the options allow. It needs the twin's exclusive lock.
 *
 * <p>DDL that commits releases that lock, and a crash can follow it. Rows written under the old column list are right
 * after any step but a rename, and planning again finds the step done. So only renames are announced first, as a
 * {@link Renaming}, which keeps all tasks from writing until one that has the DDL lock has settled it.
 */
final class TableKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(TableKeeper.class);

    private static final String DATA_EXCEPTION = "22";

    private final Target target;
    private final Catalog catalog;
    private final Epochs epochs;
    private final DdlTurn turn;
    private final Set<TwinTable> justSeen = new HashSet<>();
    private boolean ranDdl;

    TableKeeper(Workspace work, Epochs epochs) {
        this.epochs = epochs;
        target = work.target();
        catalog = target.catalog();
        turn = new DdlTurn(work);
    }

    /** Has new twins' tables described afresh. Unless DDL comes between, that serves for following them too. */
    void meet(Collection<TwinTable> news) {
        justSeen.clear();
        justSeen.addAll(news);
        news.forEach(TwinTable::forgetDescription);
    }

    /** For a step that goes straight into the table. */
    void followInPlace(TwinTable table, Step step) throws SQLException {
        TwinState state = table.state();
        boolean replacesRows = table.options().deleteMode() != TableOptions.DeleteMode.HISTORY
                && (EpochRule.truncates(state, step.epoch())
                        || (EpochRule.isNew(state, step.epoch()) && state.ownership() == TwinState.Ownership.OURS));
        List<String> newKey = follow(table, step, replacesRows);
        if (!newKey.isEmpty()) {
            epochs.enter(table, step);
            addKey(table, newKey, step.change());
        }
    }

    /**
     * Returns the primary key that the table is to get once it has the copy's rows; empty for none.
     *
     * @param replacesRows whether none of the table's present values outlives the step's epoch
     */
    List<String> follow(TwinTable table, Step step, boolean replacesRows) throws SQLException {
        if (!justSeen.remove(table)) {
            table.forgetDescription();
        }
        Renaming open = table.state().columns().renaming();
        if (open != null) {
            turn.take(table);
            table.save(table.state().with(open.settle(table.state().columns(), table.describe())));
        }
        Change change = step.change();
        boolean isNew = table.state().columns().equals(KnownColumns.NONE);
        if (isNew && Stage.parentOf(table.twin()).isEmpty()) {
            refuseMixUps(table, step);
        }
        boolean created = table.find().isEmpty();
        if (created) {
            create(table, change.layout(), isNew || table.state().isStaging());
        }
        Evolution.Plan plan = Evolution.plan(
                created ? KnownColumns.NONE : table.state().columns(),
                change,
                table.describe(),
                ownColumns(table, change.layout()),
                replacesRows);
        boolean altered = alter(table, plan, step);
        table.save(table.state().with(plan.known()));
        boolean mayRekey = table.options().autoEvolve()
                && table.options().deleteMode() != TableOptions.DeleteMode.HISTORY
                && table.options().keyOf(table.name()).isEmpty();
        List<String> newKey = mayRekey ? plan.newKey() : List.of();
        if ((table.noteFollowed(change.layout()) || altered)
                && !change.provenance().isSketch()
                && newKey.isEmpty()) {
            index(table, change, created || (altered && table.options().autoCreate()));
        }
        turn.end();
        return newKey;
    }

    /** Whether DDL has run since this was last asked. */
    boolean takeRanDdl() {
        boolean ran = ranDdl;
        ranDdl = false;
        return ran;
    }

    /** The table is exact without the key, so it goes without one that its rows or its database do not allow. */
    void addKey(TwinTable table, List<String> key, Change change) throws SQLException {
        if (!key.isEmpty() && !tryToRun(table, catalog.alter(table.describe(), List.of(new Alteration.AddKey(key))))) {
            index(table, change, table.options().autoCreate());
        }
        turn.end();
    }

    /** A partition that cannot be made matters only once a row needs it, and then the row's error names the DDL. */
    void addPartition(TwinTable table, NewPartition partition) throws SQLException {
        Optional<String> ddl = table.find().isEmpty()
                ? Optional.empty()
                : catalog.createPartition(table.name(), table.twin().sourceTable(), partition);
        if (ddl.isPresent() && !(table.options().autoEvolve() && tryToRun(table, List.of(ddl.get())))) {
            table.save(table.state().lacking(ddl.get()));
        }
    }

    private boolean tryToRun(TwinTable table, List<String> statements) throws SQLException {
        Attempt all = () -> {
            run(table, statements);
            return true;
        };
        try {
            return catalog.ddlCommits() ? all.run() : target.attempt(all);
        } catch (ReplicationException e) {
            LOG.warn("{}: could not run {}: {}", table.name(), String.join("; ", statements), e.problem());
            table.forgetDescription();
            return false;
        }
    }

    private void refuseMixUps(TwinTable table, Step step) throws SQLException {
        Twin twin = table.twin();
        for (Twin other : target.progress().sharing(twin)) {
            if (other.source().equals(twin.source())
                    && other.sourceTable()
                            .qualifiedName()
                            .equals(twin.sourceTable().qualifiedName())
                    && !Objects.equals(
                            other.sourceTable().member(), twin.sourceTable().member())) {
                throw new ReplicationException(
                        twin.target(),
                        "the members " + other.sourceTable() + " and " + twin.sourceTable() + " would mix in it",
                        "put ${member} in table.name.format");
            }
        }
        boolean missedCopy = step.epoch().cause().isCopy()
                && step.change().operation() != Operation.READ
                && step.change().operation() != Operation.TRUNCATE;
        for (Twin former : missedCopy ? target.progress().formerTargets(twin) : List.<Twin>of()) {
            throw new ReplicationException(
                    twin.target(),
                    "the rows of " + twin + " went to " + former.target()
                            + " so far, and this table would get only later changes",
                    "restore table.name.format. Or run DELETE FROM "
                            + target.progress().nameOf(OwnTable.SINK_TABLE) + " WHERE twin = '" + former.id()
                            + "', and recopy the table");
        }
    }

    private void create(TwinTable table, Layout layout, boolean getsAllRows) throws SQLException {
        if (!getsAllRows) {
            throw table.vanished();
        }
        TableId name = table.twin().target();
        List<String> ddl = catalog.create(TableDefinition.of(name, layout, table.options()), table.options());
        if (!table.options().autoCreate()) {
            throw new ReplicationException(
                    name, "the table does not exist", "set auto.create=true, or run " + String.join("; ", ddl));
        }
        run(table, ddl);
    }

    private static List<Column> ownColumns(TwinTable table, Layout layout) {
        List<Column> own = OwnColumns.of(table.options());
        for (Column column : own) {
            if (Names.find(layout.columnNames(), column.name()).isPresent()) {
                throw new ReplicationException(
                        table.twin().target(),
                        "the sink sets its column " + column.name() + ", but " + layout.table()
                                + " has one of that name",
                        "put the source's column on column.exclude.list, or rename it with io.twinrow.smt.MapColumns");
            }
        }
        return own;
    }

    private boolean alter(TwinTable table, Evolution.Plan plan, Step step) throws SQLException {
        boolean evolve = table.options().autoEvolve();
        if (!evolve && plan.alterations().stream().anyMatch(Alteration::isRequired)) {
            throw refusal(table, plan);
        }
        // A refill changes rows as the source did, and alters no table.
        List<Alteration> allowed = plan.alterations().stream()
                .filter(one -> evolve || one instanceof Alteration.Refill)
                .toList();
        if (allowed.isEmpty()) {
            return false;
        }
        turn.take(table);
        if (allowed.stream().anyMatch(Alteration.Retype.class::isInstance)) {
            epochs.enter(table, step);
        }
        if (catalog.ddlCommits() && allowed.stream().anyMatch(Alteration.Rename.class::isInstance)) {
            renameInTheOpen(table, allowed, plan);
        } else if (!catalog.ddlCommits()
                && allowed.stream()
                        .anyMatch(one -> one instanceof Alteration.Retype retype && retype.replacesValues())) {
            retypeOrEmpty(table, allowed);
        } else {
            run(table, catalog.alter(table.describe(), allowed));
        }
        return true;
    }

    /** Values that the new type cannot read are about to be replaced, and nobody sees them go before that. */
    private void retypeOrEmpty(TwinTable table, List<Alteration> alterations) throws SQLException {
        List<String> statements = catalog.alter(table.describe(), alterations);
        try {
            target.attempt(() -> {
                run(table, statements);
                return true;
            });
        } catch (ReplicationException e) {
            if (!(e.getCause() instanceof SQLException refusal)
                    || !String.valueOf(refusal.getSQLState()).startsWith(DATA_EXCEPTION)) {
                throw e;
            }
            table.forgetDescription();
            target.rows(RowShape.of(table.describe(), List.of())).clear(true);
            run(table, statements);
        }
    }

    /** The new names prove no later statement, such as one that fills or widens a column. */
    private void renameInTheOpen(TwinTable table, List<Alteration> alterations, Evolution.Plan plan)
            throws SQLException {
        List<String> statements = catalog.alter(table.describe(), alterations);
        var renaming =
                Renaming.of(table.describe(), alterations, statements.size() == 1 ? plan.known() : plan.renamed());
        table.save(table.state().with(table.state().columns().with(renaming)));
        run(table, statements);
    }

    private ReplicationException refusal(TwinTable table, Evolution.Plan plan) throws SQLException {
        List<String> sql = new ArrayList<>(catalog.alter(table.describe(), plan.alterations()));
        if (plan.traceless()) {
            sql.add("UPDATE " + target.progress().nameOf(OwnTable.SINK_TABLE)
                    + " SET known_columns = NULL WHERE twin = '" + table.twin().id() + '\'');
        }
        return new ReplicationException(
                table.twin().target(),
                "its columns do not fit those of " + table.twin(),
                "set auto.evolve=true, or run " + String.join("; ", sql));
    }

    private void index(TwinTable table, Change change, boolean ours) throws SQLException {
        Optional<String> ddl = table.bind(change).writer().missingIndex();
        if (ddl.isPresent() && (ours || table.options().autoIndex())) {
            turn.take(table);
            // The task whose turn it was may have made it.
            run(table, table.bind(change).writer().missingIndex().stream().toList());
        } else if (ddl.isPresent()) {
            LOG.warn(
                    "{} has no index for finding rows, so updates and deletes scan it. Set auto.index=true, or run {}",
                    table.twin().target(),
                    ddl.get());
        }
    }

    private void run(TwinTable table, List<String> statements) throws SQLException {
        for (String ddl : statements) {
            turn.take(table);
            try {
                catalog.execute(ddl);
            } catch (SQLException e) {
                if (Retries.mayPass(e)) {
                    throw e;
                }
                if (!ddl.contains(" PARTITION OF ") && ddl.startsWith("CREATE") && RacingDdl.explains(e)) {
                    throw new SQLException(table.twin().target() + ": " + e.getMessage(), "40001", e);
                }
                throw new ReplicationException(
                        table.twin().target(),
                        "the target refused DDL: " + e.getMessage(),
                        "remove the obstacle, such as a view that must be dropped and made again around it, and run the statement yourself: "
                                + ddl,
                        e);
            }
            ranDdl = true;
            justSeen.clear();
            target.requireQuiet(table.name());
            LOG.info("{}: ran {}", table.twin().target(), ddl);
            table.forgetDescription();
            if (catalog.ddlCommits()) {
                target.progress().lock(Set.of(table.twin()), true).values().forEach(table::locked);
            }
        }
    }
}

package io.twinrow.jdbc.batch;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.apply.HistoryWriter;
import io.twinrow.jdbc.apply.LatestWriter;
import io.twinrow.jdbc.apply.MirrorWriter;
import io.twinrow.jdbc.apply.TableWriter;
import io.twinrow.jdbc.config.TableOptions;
import io.twinrow.jdbc.dialect.Catalog;
import io.twinrow.jdbc.progress.Stage;
import io.twinrow.jdbc.progress.Twin;
import io.twinrow.jdbc.progress.TwinState;
import io.twinrow.jdbc.schema.Binding;
import io.twinrow.jdbc.schema.ForeignKeys;
import io.twinrow.jdbc.schema.KnownColumns;
import io.twinrow.jdbc.schema.StagedLayout;
import io.twinrow.jdbc.schema.TableLogic;
import io.twinrow.jdbc.schema.TargetTable;
import io.twinrow.jdbc.target.Target;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a task knows of one twin's target table. The knowledge is renewed now and then, since users alter tables. */
final class TwinTable {
    private final Target target;
    private final Twin twin;
    private final TableOptions options;
    private final boolean deadLetters;
    private final IdentityHashMap<Layout, Bound> bound = new IdentityHashMap<>();
    private final Set<Layout> followed = Collections.newSetFromMap(new IdentityHashMap<>());
    private final IdentityHashMap<Layout, Fit> fits = new IdentityHashMap<>();
    private final Set<String> allowedOrigins = new HashSet<>();
    private final IdentityHashMap<Layout, Layout> stagedLayouts = new IdentityHashMap<>();
    private TwinState state = TwinState.NEW;
    private boolean hasState;
    private @Nullable Twin stagingTwin;
    private @Nullable Description description;

    /**
     * The table as it was last looked at.
     *
     * @param effective as the sink's writes meet it: without its foreign keys, if they are quiet
     */
    record Description(
            TargetTable declared,
            TargetTable effective,
            TableLogic logic,
            boolean quiet,
            @Nullable String stamp) {}

    /**
     * One layout's way into the table.
     *
     * @param setsOffLogic whether its writes may run a trigger or the action of a foreign key
     */
    record Bound(Binding binding, TableWriter writer, boolean setsOffLogic) {}

    /** How a layout compares with the known columns. */
    private record Fit(boolean numbered, boolean sameColumns, boolean keyRespelled) {}

    TwinTable(Target target, Twin twin, TableOptions options, boolean deadLetters) {
        this.deadLetters = deadLetters;
        this.target = target;
        this.twin = twin;
        this.options = options;
    }

    Twin twin() {
        return twin;
    }

    TableOptions options() {
        return options;
    }

    /** As of the last lock. */
    TwinState state() {
        return state;
    }

    void locked(TwinState current) {
        if (!current.columns().equals(state.columns())) {
            forgetDescription();
        }
        adopt(current);
    }

    private void adopt(TwinState current) {
        state = current;
        hasState = true;
        stagingTwin = null;
    }

    boolean hasState() {
        return hasState;
    }

    /** The table's name as the target spells it, if it has been found. */
    TableId name() {
        return description == null ? twin.target() : description.declared().id();
    }

    /** Only while its state has a stage. */
    Twin stagingTwin() {
        if (stagingTwin == null) {
            stagingTwin = requireNonNull(state.stage()).twinFor(twin);
        }
        return stagingTwin;
    }

    /** The change as its staging table takes it. */
    Change staged(Change change) {
        Layout layout = stagedLayouts.computeIfAbsent(
                change.layout(),
                given -> StagedLayout.of(given, target.catalog().keepsTypes()));
        return new Change(layout, change.operation(), change.before(), change.after(), change.provenance());
    }

    /** Whether a copy of the source says all that the table should hold of it. */
    boolean mirrorsOneWay() throws SQLException {
        return options.deleteMode() != TableOptions.DeleteMode.HISTORY
                && options.onConflict() != TableOptions.OnConflict.LATEST
                && (find().isEmpty() || !description().logic().twoWay());
    }

    void save(TwinState next) throws SQLException {
        if (!next.equals(state)) {
            target.progress().save(twin, next);
        }
        if (!next.columns().equals(state.columns())) {
            forgetLayouts(); // The description stands, since this task has seen its own DDL.
        }
        adopt(next);
    }

    void forgetDescription() {
        description = null;
        forgetLayouts();
    }

    private void forgetLayouts() {
        bound.clear();
        fits.clear();
        allowedOrigins.clear();
    }

    /** Whether no clearing has passed the change. A history keeps every one. */
    boolean stillTakes(Change change) {
        return !state.floor().isAfter(change.position()) || options.deleteMode() == TableOptions.DeleteMode.HISTORY;
    }

    boolean follows(Change change) {
        return followed.contains(change.layout()) && !isBehind(change);
    }

    /** A layout that was followed once can be news again: after a copy, or when a table returns to it. */
    boolean isBehind(Change change) {
        KnownColumns known = state.columns();
        Fit fit = fit(change.layout());
        return fit.numbered()
                && !known.live().isEmpty()
                && (!fit.sameColumns() || known.mayBeRenumberedAt(change))
                && change.position().isAfter(known.seenAt())
                && !change.provenance().isSketch();
    }

    /** Whether the change is to be applied in order, but its Kafka key is not the one that its row has by now. */
    boolean hasFormerKey(Change change) throws SQLException {
        return fit(change.layout()).keyRespelled()
                && !change.layout().wholeTransactions()
                && state.columns().seenAt().isAfter(change.position())
                && !state.floor().isAfter(change.position())
                && !isVersioned(change)
                && options.deleteMode() != TableOptions.DeleteMode.HISTORY;
    }

    boolean isVersioned(Change change) throws SQLException {
        TableId name = twin.target();
        return description().logic().onConflict(name, options, change.layout().key()) == TableOptions.OnConflict.LATEST;
    }

    private Fit fit(Layout layout) {
        Fit fit = fits.get(layout);
        if (fit == null) {
            KnownColumns known = state.columns();
            fit = new Fit(KnownColumns.isNumbered(layout), known.matches(layout), known.hasRespelledKeyOf(layout));
            fits.put(layout, fit);
        }
        return fit;
    }

    /** Returns whether this is the first layout that the task has seen of the table. */
    boolean noteFollowed(Layout layout) {
        return followed.add(layout) && followed.size() == 1;
    }

    Optional<TargetTable> find() throws SQLException {
        if (description == null) {
            Optional<TargetTable> found = target.catalog().find(twin.target(), options);
            description = found.isEmpty() ? null : look(found.get().id());
        }
        return Optional.ofNullable(description).map(Description::effective);
    }

    /** The stamp comes first, so that an ALTER in between makes it stale, and not the description alone. */
    private @Nullable Description look(TableId id) throws SQLException {
        Catalog catalog = target.catalog();
        String stamp = catalog.stamps(Set.of(id)).get(id);
        TargetTable table = catalog.describe(id).orElse(null);
        if (table == null) {
            return null;
        }
        TableLogic logic = catalog.logic(id);
        boolean quiet = logic.isWrittenQuietly(table, options, catalog.quieting());
        return new Description(table, quiet ? table.withoutForeignKeys() : table, logic, quiet, stamp);
    }

    Description description() throws SQLException {
        if (find().isEmpty()) {
            throw vanished();
        }
        return requireNonNull(description);
    }

    TargetTable describe() throws SQLException {
        return description().effective();
    }

    /** Whether it holds rows of other sources. In a two-way mesh all of them hold the same rows. */
    boolean isShared() throws SQLException {
        return !description().logic().twoWay()
                && !target.progress().sharing(twin).isEmpty();
    }

    /** What the target's triggers and foreign keys are to do for this table's writes. */
    boolean wantsQuiet() {
        return options.targetTriggers() == TableOptions.TargetTriggers.SKIP;
    }

    ReplicationException vanished() {
        return new ReplicationException(
                twin.target(),
                "it is gone, and with it the rows already written from " + twin,
                "restore the table, or run ./twinrow recopy, having created it or set auto.create=true");
    }

    Bound bind(Change change) throws SQLException {
        Bound found = bound.get(change.layout());
        if (found == null) {
            var binding = new Binding(change, state.columns(), describe(), options);
            TableLogic logic = description().logic();
            boolean setsOffLogic = !wantsQuiet()
                    && (!logic.triggers().isEmpty()
                            || logic.unseenTriggers() != null
                            || binding.table().foreignKeys().all().stream().anyMatch(ForeignKeys.Reference::acts));
            found = new Bound(binding, writer(binding, change), setsOffLogic);
            bound.put(change.layout(), found);
        }
        return found;
    }

    private TableWriter writer(Binding binding, Change first) throws SQLException {
        if (isVersioned(first)) {
            return new LatestWriter(target, binding, options, first);
        }
        if (options.deleteMode() == TableOptions.DeleteMode.HISTORY) {
            return new HistoryWriter(target, binding, options);
        }
        if (binding.table().foreignKeys().cascading()
                && !first.layout().wholeTransactions()
                && !first.provenance().source().isForeign()) {
            throw new ReplicationException(
                    twin.target(),
                    "its foreign key has an action, and with a topic for each table a parent's late change could reach newer rows",
                    "set target.triggers=skip, or topic.layout=single on the source");
        }
        boolean alone = !description().logic().twoWay()
                && !isShared()
                && !deadLetters
                && !first.provenance().source().isForeign();
        return new MirrorWriter(
                target,
                binding,
                options,
                () -> alone
                        && (state.ownership() == TwinState.Ownership.OURS
                                || Stage.parentOf(twin).isPresent()));
    }

    /** Whether deleting a row can affect other rows. */
    boolean isReferenced() throws SQLException {
        return options.deleteMode() == TableOptions.DeleteMode.PHYSICAL
                && find().filter(found -> !found.foreignKeys().children().isEmpty())
                        .isPresent();
    }

    void refuseLoop(String origin) throws SQLException {
        if (!allowedOrigins.contains(origin)
                && target.catalog().capturingSources(describe().id()).contains(origin)) {
            throw new ReplicationException(
                    twin.target(),
                    "a change first made in this very table, and captured by source " + origin
                            + ", has come round through " + twin + ": this is a loop",
                    "for two-way replication set on.replicated.change=skip on the sources; in a ring, drop the change with"
                            + " the transform io.twinrow.smt.DropOrigin on the source before it, with skipped.operations=t");
        }
        allowedOrigins.add(origin);
    }
}

package io.twinrow.jdbc.batch;

import io.twinrow.common.notice.Notice;
import io.twinrow.jdbc.intake.Cue;
import io.twinrow.jdbc.intake.Step;
import io.twinrow.jdbc.progress.ContestedException;
import io.twinrow.jdbc.progress.EpochRule;
import io.twinrow.jdbc.progress.Twin;
import io.twinrow.jdbc.progress.TwinState;
import io.twinrow.jdbc.target.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Finds the table that each stretch is written to, its own or a staging one, and has that table follow the stretch's layout.
 *
 * <p>Invariant: it commits its own work, but never once rows of the open transaction have been written.
 */
final class Placer {
    private final Target target;
    private final Workspace work;
    private final Stages stages;
    private final TableKeeper keeper;

    Placer(Workspace work, Stages stages, TableKeeper keeper) {
        this.work = work;
        this.stages = stages;
        this.keeper = keeper;
        target = work.target();
    }

    /** Leaves out the stretches that no table takes. */
    List<Placed> place(List<Stretch> stretches) throws SQLException {
        enterStages(stretches);
        List<Placed> placed =
                stretches.stream().map(stages::place).filter(Objects::nonNull).toList();
        // Partitions interleave, so following one step can leave the table behind a step that came before it.
        for (List<Placed> ahead = unfollowed(placed); !ahead.isEmpty(); ahead = unfollowed(placed)) {
            for (Placed one : ahead) {
                Placed news = newsOf(one);
                if (!news.isEmpty()) {
                    follow(news);
                }
            }
            work.commitUnlessMidTransaction();
        }
        return placed;
    }

    void followLayout(Step step) throws SQLException {
        place(Stretch.cut(List.of(step)));
    }

    /** A transform may have given the records other columns than the notice names. The next record then tells. */
    void followColumns(Cue.Heard cue) throws SQLException {
        Notice notice = cue.notice();
        if (notice.columns() == null || work.config().transformThatNeedsRows().isPresent()) {
            return;
        }
        work.focusOn(cue.lane(), cue.offset());
        TwinState state = target.progress().state(cue.lane().twin());
        if (!state.columns().live().isEmpty() && !EpochRule.isNew(state, notice.epoch())) {
            followLayout(cue.asStep(notice.columns(), notice.position()));
        }
    }

    /** A sketch only removes rows, and cannot create the table that would hold them. */
    List<Stretch> withoutIdleSketches(List<Stretch> all) throws SQLException {
        List<Stretch> kept = new ArrayList<>(all.size());
        for (Stretch stretch : all) {
            Step step = stretch.first();
            work.focusOn(step);
            if (!step.change().provenance().isSketch()
                    || work.table(step.twin()).find().isPresent()) {
                kept.add(stretch);
            }
        }
        return kept;
    }

    /** In the order in which all tasks lock twins. */
    private static List<Placed> unfollowed(List<Placed> placed) {
        return placed.stream()
                .filter(one -> !newsOf(one).isEmpty())
                .sorted(Comparator.comparing(one -> one.given().first().twin().id()))
                .toList();
    }

    private static Placed newsOf(Placed placed) {
        return placed.from(change -> !placed.table().follows(change));
    }

    private void enterStages(List<Stretch> stretches) throws SQLException {
        Map<List<Object>, Step> news = new LinkedHashMap<>();
        for (Stretch stretch : stretches) {
            Step step = stretch.first();
            TwinTable table = work.table(step.twin());
            if (!table.hasState() || EpochRule.mayStage(table.state(), step.epoch())) {
                news.putIfAbsent(List.of(step.twin(), step.epoch()), step);
            }
        }
        for (Step step : news.values()) {
            work.focusOn(step);
            work.table(step.twin()).locked(target.progress().state(step.twin()));
        }
        keeper.meet(news.values().stream()
                .map(step -> work.table(step.twin()))
                .filter(table -> table.state().equals(TwinState.NEW))
                .toList());
        for (Step step : news.values()) {
            work.focusOn(step);
            TwinTable table = work.table(step.twin());
            if (table.state().isStaging()) {
                work.requireAsideToCopy();
            }
            if (stages.stagedState(table, step.epoch(), false).isPresent()) {
                // The twin's holder may be waiting to alter the table that was just read.
                work.commitUnlessMidTransaction();
                work.lock(Set.of(step.twin()), true);
                stages.enter(table, step.epoch(), false);
                work.commitUnlessMidTransaction();
            }
        }
        if (!news.isEmpty()) {
            work.commitUnlessMidTransaction();
        }
    }

    /** Tables that need no DDL share a transaction. */
    private void follow(Placed placed) throws SQLException {
        TwinTable table = placed.table();
        Step given = placed.given().first();
        Step step = placed.written().first();

        work.focusOn(given);
        work.begin(step.change().provenance().origin());
        work.follows(given);
        Set<Twin> twins = Set.copyOf(List.of(table.twin(), given.twin()));
        work.lock(twins, true);
        if (!stillGoesTo(placed)) {
            throw new ContestedException("the copy of " + given.twin().target(), null);
        }
        target.quiet(table.wantsQuiet());
        if (placed.isStaged()) {
            keeper.follow(table, step, false);
            work.lock(twins, true);
            stages.noteColumns(given);
        } else {
            keeper.followInPlace(table, step);
        }
        if (keeper.takeRanDdl() || placed.isStaged() || target.catalog().ddlCommits()) {
            work.commitUnlessMidTransaction();
        }
    }

    private boolean stillGoesTo(Placed planned) {
        Placed now = stages.place(planned.given());
        return now != null
                && now.table().equals(planned.table())
                && now.given().size() == planned.given().size();
    }

    /** Call it once the states are locked, since another task may have changed them. */
    void confirm(List<Placed> planned) throws SQLException {
        Set<TwinTable> rekeyed = new HashSet<>();
        Set<TwinTable> replaced = new HashSet<>();
        for (Placed one : planned) {
            Step given = one.given().first();
            work.focusOn(given);
            if (!stillGoesTo(one) || one.table().isBehind(one.written().last().change())) {
                throw new ContestedException(
                        "the columns or the copy of " + given.twin().target(), null);
            }
            TwinTable real = work.table(given.twin());
            if (!real.state()
                            .placement()
                            .isKeptBy(given.placement(), given.change().position())
                    && replaced.add(real)) {
                KeyOrder.followPlacement(
                        work,
                        real,
                        planned.stream()
                                .flatMap(other -> other.given().steps().stream())
                                .filter(step -> step.twin().equals(real.twin()))
                                .toList());
            }
            if (one.table().hasFormerKey(one.written().first().change()) && rekeyed.add(one.table())) {
                work.lock(Set.of(given.twin()), true);
                KeyOrder.require(one.table(), planned, target.progress().positions(given.twin()));
            }
        }
    }
}

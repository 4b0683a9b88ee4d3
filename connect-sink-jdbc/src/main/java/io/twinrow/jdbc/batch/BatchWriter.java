package io.twinrow.jdbc.batch;

import static java.util.stream.Collectors.toSet;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Operation;
import io.twinrow.common.position.Epoch;
import io.twinrow.jdbc.apply.ConflictException;
import io.twinrow.jdbc.apply.Findings;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.intake.Cue;
import io.twinrow.jdbc.intake.Delivery;
import io.twinrow.jdbc.intake.Step;
import io.twinrow.jdbc.kafka.Partitions;
import io.twinrow.jdbc.progress.EpochRule;
import io.twinrow.jdbc.progress.Lane;
import io.twinrow.jdbc.progress.Mark;
import io.twinrow.jdbc.progress.Place;
import io.twinrow.jdbc.progress.Twin;
import io.twinrow.jdbc.progress.TwinState;
import io.twinrow.jdbc.target.Target;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches to the target.
 *
 * <p>Invariant: a transaction locks the state of its twins and moves their marks before it touches a row. So a stale
 * task fails before it writes, and no task writes under an epoch or a column list that another has replaced.
 */
public final class BatchWriter {
    private final Target target;
    private final Workspace work;
    private final Reporter reporter;
    private final Epochs epochs;
    private final Placer placer;
    private final Stages stages;
    private final CueWriter cues;
    private final Orphans orphans;

    /** A step that a constraint could still refuse at the commit. */
    private @Nullable Step doubtful;

    /** Only a writer that is aside stages, merges or waits. Any other sends such a table aside. */
    public BatchWriter(Target target, SinkConfig config, Reporter reporter, boolean aside) {
        this.target = target;
        this.reporter = reporter;
        work = new Workspace(target, config, aside);
        epochs = new Epochs(target);
        var keeper = new TableKeeper(work, epochs);
        stages = new Stages(work);
        placer = new Placer(work, stages, keeper);
        cues = new CueWriter(work, stages, keeper, reporter);
        orphans = new Orphans(target, reporter);
    }

    /** Writes the steps, in a transaction that stays open until {@link #commit}. */
    public void write(List<Step> steps) throws SQLException {
        work.run(() -> writeInFocus(placer.withoutIdleSketches(Stretch.cut(steps))));
    }

    public void act(List<Cue> due) throws SQLException {
        work.run(() -> {
            for (Cue cue : due) {
                if (cue instanceof Cue.Heard heard) {
                    placer.followColumns(heard);
                }
                cues.act(cue);
            }
        });
    }

    /** Starts on a copy that lies ahead of a held record. */
    public void expect(Lane lane, long offset, Epoch epoch) throws SQLException {
        work.run(() -> cues.expect(lane, offset, epoch));
    }

    public void commit(Map<TopicPartition, Place> places) throws SQLException {
        work.run(() -> {
            target.progress().savePlaces(places);
            if (doubtful != null) {
                work.focusOn(doubtful);
            }
            work.commit();
        });
        doubtful = null;
        reporter.committed();
    }

    /** Brings the tables' status up to date, and judges suspected orphans. The caller commits. */
    public void report(Partitions partitions, long now) throws SQLException {
        work.run(() -> {
            target.statuses().reached(reporter.takeReached());
            target.statuses().releasePassed();
            orphans.judge(partitions, now);
        });
    }

    /** Drops the staging tables that have served. */
    public void sweep() throws SQLException {
        work.run(stages::sweep);
    }

    /** Whether a repeated copy of the twin is being loaded, as far as this writer has seen. */
    public boolean isStaging(Twin twin) {
        return work.table(twin).state().isStaging();
    }

    /** Whether deleting one of the twin's rows can affect other rows. */
    public boolean isReferenced(Twin twin) throws SQLException {
        return !isStaging(twin) && work.table(twin).isReferenced();
    }

    /** Has the tables described again. */
    public void refresh() {
        work.tables().forEach(TwinTable::forgetDescription);
        orphans.forgetDescriptions();
    }

    /** Alters the step's table for it, ahead of its transaction, and commits. */
    public void followLayout(Step step) throws SQLException {
        work.run(() -> placer.followLayout(step));
    }

    private void writeInFocus(List<Stretch> stretches) throws SQLException {
        if (stretches.isEmpty()) {
            return;
        }
        List<Placed> placed = placer.place(stretches);
        Map<Lane, Delivery> lasts = new HashMap<>();
        boolean exclusive = false;
        boolean whole = false;
        for (Stretch stretch : stretches) {
            Step step = stretch.last();
            TwinState state = work.table(step.twin()).state();
            exclusive |=
                    EpochRule.isNew(state, step.epoch()) || state.placement().way() != step.placement();
            whole |= step.change().layout().wholeTransactions();
            step.deliveries().forEach(delivery -> lasts.put(delivery.lane(), delivery));
        }
        Map<TwinTable, Step> firsts = new LinkedHashMap<>();
        placed.forEach(one -> firsts.putIfAbsent(one.table(), one.given().first()));
        String origin = stretches.get(0).first().change().provenance().origin();
        work.unfocus();
        placed.stream()
                .filter(Placed::isStaged)
                .findAny()
                .ifPresent(staged -> work.focusOn(staged.given().first()));
        work.begin(origin);
        work.lock(
                Stream.concat(
                                lasts.keySet().stream().map(Lane::twin),
                                firsts.keySet().stream().map(TwinTable::twin))
                        .collect(toSet()),
                exclusive);
        try {
            placer.confirm(placed);
        } catch (ReplicationException e) {
            moveMarks(lasts.values()); // To a stale task, the changes that its successor has applied look out of order.
            throw e;
        }
        work.unfocus();
        moveMarks(lasts.values());
        for (var first : firsts.entrySet()) {
            work.focusOn(first.getValue());
            first.getKey().state().requireSettled(first.getKey().twin());
            first.getKey().refuseLoop(origin);
            doubtful =
                    doubtful == null || first.getKey().describe().foreignKeys().exist() ? first.getValue() : doubtful;
        }
        if (whole) {
            target.deferConstraints();
        }
        Findings findings = applyOrRecord(TruncateOrder.childrenFirst(placed));
        suspectOrphans(firsts.keySet(), placed);
        work.unfocus();
        work.requireUnchanged(firsts.keySet());
        work.wroteRows();
        reporter.written(stretches);
        reporter.found(lasts.keySet(), findings);
        lasts.values().stream()
                .filter(last -> last.change().operation() != Operation.READ
                        && work.table(last.lane().twin()).state().stage() == null)
                .forEach(last -> reporter.reached(
                        last.lane().twin(), last.change().provenance().commitTimeMs()));
    }

    private Findings applyOrRecord(List<Placed> placed) throws SQLException {
        try {
            return apply(placed);
        } catch (ConflictException e) {
            work.rollback();
            target.progress().recordOnce(e.conflict());
            work.commit();
            reporter.countConflict();
            throw e;
        }
    }

    private Findings apply(List<Placed> placed) throws SQLException {
        var findings = new Findings();
        var runs = new Runs(work);
        for (Placed one : placed) {
            TwinTable table = one.table();
            Step given = one.given().first();
            if (!one.isStaged() && EpochRule.isNew(table.state(), given.epoch())) {
                runs.flush(findings);
                work.focusOn(given);
                target.quiet(table.wantsQuiet());
                epochs.enter(table, given);
                target.requireQuiet(table.name());
            }
            Stretch left = one.written().from(work.table(given.twin())::stillTakes);
            if (!left.isEmpty()) {
                work.focusOn(left.first());
                runs.add(table.bind(left.first().change()), table.wantsQuiet(), left.steps());
            }
        }
        runs.flush(findings);
        return findings;
    }

    private void suspectOrphans(Set<TwinTable> tables, List<Placed> placed) throws SQLException {
        for (TwinTable table : tables) {
            TwinTable.Description description = table.description();
            if (description.logic().twoWay()
                    && description.quiet()
                    && description.declared().foreignKeys().exist()) {
                List<Step> steps = placed.stream()
                        .filter(one -> one.table().equals(table))
                        .flatMap(one -> one.written().steps().stream())
                        .toList();
                work.focusOn(steps.get(0));
                orphans.suspect(table, steps);
            }
        }
    }

    /** In one order for all tasks, so that they do not deadlock. */
    private void moveMarks(Collection<Delivery> lasts) throws SQLException {
        target.progress()
                .move(lasts.stream()
                        .map(last -> last.lane().moveTo(new Mark(last.change().position(), last.offset())))
                        .sorted(Comparator.comparing(
                                        (Lane.Move move) -> move.twin().id())
                                .thenComparing(move -> move.partition().toString()))
                        .toList());
    }
}

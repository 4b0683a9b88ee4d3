package io.twinrow.jdbc;

import io.twinrow.common.config.Choice;
import io.twinrow.jdbc.batch.BatchWriter;
import io.twinrow.jdbc.batch.Reporter;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.foreign.ForeignReader;
import io.twinrow.jdbc.hold.Glimpse;
import io.twinrow.jdbc.hold.Hold;
import io.twinrow.jdbc.hold.Road;
import io.twinrow.jdbc.hold.TableTrouble;
import io.twinrow.jdbc.intake.Backlog;
import io.twinrow.jdbc.intake.Batch;
import io.twinrow.jdbc.intake.Continuity;
import io.twinrow.jdbc.intake.Cue;
import io.twinrow.jdbc.intake.Decoder;
import io.twinrow.jdbc.intake.Gate;
import io.twinrow.jdbc.intake.Intake;
import io.twinrow.jdbc.intake.KeyChanges;
import io.twinrow.jdbc.intake.Lanes;
import io.twinrow.jdbc.intake.Step;
import io.twinrow.jdbc.progress.Place;
import io.twinrow.jdbc.progress.ProgressStore;
import io.twinrow.jdbc.progress.Twin;
import io.twinrow.jdbc.target.SharedTarget;
import io.twinrow.jdbc.target.Target;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Everything that a task holds for one connection. After any failure it is dropped whole, and the records reread.
 *
 * <p>Invariant: while a batch is being written, the task only adds to the backlog. It uses the writer, and takes from
 * the backlog, only once that write has ended. A session that is aside does not wait for that: it returns, so that the
 * other tables go on.
 */
final class Session implements AutoCloseable {
    /** How long a steady trickle of records may put off a write. */
    private static final long MAX_DELAY_MS = 100;

    /** However small the batches, the partitions are merged by position over this many changes. */
    private static final int READ_AHEAD = 1_000;

    private static final long UPKEEP_MS = 2_000;
    private static final long REFRESH_MS = 60_000;
    private static final Duration SOON = Duration.ofMillis(1);
    private static final Duration WHILE_WRITING = Duration.ofMillis(2);
    private static final Duration WHILE_WAITING = Duration.ofMillis(20);
    private static final Duration IDLE = Duration.ofMillis(500);

    private final Sink.Context context;
    private final Road road;
    private final boolean aside;
    private final SharedTarget target;
    private final BatchWriter writer;
    private final Gate gate;
    private final Lanes lanes;
    private final Continuity continuity;
    private final Backlog backlog;
    private final Intake intake;
    /** How many changes were left when nothing more could be written. */
    private int unwritable;

    private long waitingSince;
    private long lastUpkeep;
    private long lastRefresh;
    private boolean worked;

    /** Whether the write in flight acts on cues, which may take hours. */
    private boolean actsOnCues;

    Session(Sink.Context context, Target opened, Road road) throws SQLException {
        this.context = context;
        this.road = road;
        aside = road != Road.FRONT;
        if (aside) {
            opened.nameConnection(Choice.text(road));
        }
        target = new SharedTarget(opened, context.background());
        opened.progress().prepare();
        SinkConfig config = context.config();
        writer = new BatchWriter(
                opened, config, new Reporter(opened.progress(), context.metrics(), context.deadLetters()), aside);
        lastRefresh = now();
        lastUpkeep = aside ? now() : 0;
        lanes = new Lanes(config, target);
        continuity = new Continuity(config.name(), context.partitions(), target, context.safeOffsets());
        backlog = new Backlog(
                new KeyChanges(context.partitions(), lanes, writer::isReferenced), context.maxBytes(), context.clock());
        gate = new Gate(config.name(), context.partitions(), backlog);
        var foreign = new ForeignReader(
                context.partitions()::countOf, source -> target.get().progress().knows(source));
        intake = new Intake(
                new Decoder(foreign, config), continuity, lanes, backlog, context.metrics(), config.usesDeadLetters());
    }

    /** Returns whether the target has been seen to work: a batch was committed, or all has been well for a while. */
    boolean accept(Collection<SinkRecord> records) throws SQLException {
        worked = false;
        if (backlog.size() == 0) {
            waitingSince = now();
        }
        intake.offer(records);
        while (step(records.isEmpty())) {
            waitingSince = now();
        }
        if (!target.isBusy() && !backlog.isSpilling()) {
            // A read has begun a transaction, which would keep a pooler's session from others.
            target.get().commit();
        }
        context.metrics().held(road, backlog.bytes());
        Set<TopicPartition> paused = new HashSet<>(intake.withUnread());
        paused.addAll(backlog.toPause(context.partitions()::assigned));
        context.partitions().pauseOnly(paused);
        context.partitions().wakeIn(nextLook(records.isEmpty()));
        return worked;
    }

    /** Call it before the first records. */
    void followLayouts(List<Step> steps) throws SQLException {
        for (Step step : steps) {
            writer.followLayout(step);
        }
    }

    /** Returns whether more can be read at once. */
    private boolean step(boolean idle) throws SQLException {
        if (mustNotWait()) {
            intake.read(partition -> !actsOnCues && continuity.knows(partition), this::hasEnough);
            return false;
        }
        intake.read(partition -> true, this::hasEnough);
        boolean cued = intake.hasCues();
        if (target.isBusy() && !isBatchFull() && !cued) {
            return false;
        }
        target.await();
        upkeep(idle);
        writeDue(idle || cued || now() - waitingSince >= MAX_DELAY_MS);
        return (cued && actOnCues()) || (!mustNotWait() && intake.canReadMore());
    }

    private boolean mustNotWait() {
        return aside && target.isBusy();
    }

    private boolean actOnCues() throws SQLException {
        if (mustNotWait() || backlog.isSpilling()) {
            return false;
        }
        ProgressStore progress = target.get().progress();
        // In front, the writer sends aside each cue that has to wait for other partitions.
        List<Cue> cues = intake.takeCues(cue -> !aside || gate.admits(cue, progress));
        if (cues.isEmpty()) {
            return false;
        }
        start(() -> writer.act(cues));
        actsOnCues = true;
        return true;
    }

    private Duration nextLook(boolean idle) throws SQLException {
        if (target.isBusy()) {
            return actsOnCues ? WHILE_WAITING : WHILE_WRITING;
        }
        target.await();
        if (backlog.size() > 0 && (!idle || isBatchFull())) {
            return SOON;
        }
        return intake.hasCues() || !intake.withUnread().isEmpty() ? WHILE_WAITING : IDLE;
    }

    /** A backlog that cannot be written, since it waits for what is yet to be read, never has enough. */
    private boolean hasEnough() {
        return (backlog.isFull()
                        || backlog.size()
                                >= Math.max(READ_AHEAD, context.config().batchSize()))
                && backlog.size() > unwritable;
    }

    private boolean isBatchFull() {
        return backlog.size() >= context.config().batchSize() || backlog.isFull();
    }

    private void writeDue(boolean everything) throws SQLException {
        while (((everything && backlog.size() > 0) || isBatchFull()) && !mustNotWait()) {
            target.await();
            boolean heavy = backlog.isOverfull();
            Batch batch = backlog.take(context.config().batchSize());
            unwritable = batch == null ? backlog.size() : 0;
            if (batch == null) {
                break;
            }
            if (batch.complete()) {
                start(() -> writer.write(batch.steps()));
            } else {
                writer.write(batch.steps());
            }
            if (heavy) {
                target.await(); // Reading on would double the heap that is held.
            }
            waitingSince = now();
        }
    }

    /** Starts work that covers all that has left the backlog and the intake, and its commit. */
    private void start(SharedTarget.Work work) throws SQLException {
        Map<TopicPartition, Place> places = continuity.advance(intake::firstPending);
        actsOnCues = false;
        target.start(
                () -> {
                    work.run();
                    writer.commit(places);
                },
                () -> {
                    noteSafe(places);
                    worked = true;
                });
    }

    private void noteSafe(Map<TopicPartition, Place> places) {
        places.forEach((partition, place) -> context.safeOffsets().set(Map.of(partition, place.next())));
    }

    private void upkeep(boolean idle) throws SQLException {
        if (now() - lastUpkeep < UPKEEP_MS) {
            return;
        }
        boolean first = lastUpkeep == 0;
        lastUpkeep = now();
        target.get().touch();
        if (backlog.isSpilling()) {
            return;
        }
        continuity.catchUp(intake.withUnread());
        if (first) {
            target.get().statuses().showPauses();
        }
        boolean refresh = now() - lastRefresh >= REFRESH_MS;
        settle(first || refresh);
        if (idle && backlog.size() == 0 && !aside) {
            context.metrics().lag(0);
        }
        if (refresh) {
            lastRefresh = now();
            writer.refresh();
            worked = true;
        }
    }

    /** This also ends the transaction that a read has begun. */
    private void settle(boolean sweep) throws SQLException {
        writer.report(context.partitions(), now());
        Map<TopicPartition, Place> places = continuity.advance(intake::firstPending);
        writer.commit(places);
        noteSafe(places);
        if (sweep) {
            writer.sweep();
            writer.commit(Map.of());
        }
    }

    /** Whether the task may use the connection for work of its own. */
    boolean isAtRest() throws SQLException {
        if (mustNotWait() || backlog.isSpilling()) {
            return false;
        }
        target.await();
        return true;
    }

    /** Whether the topic has work that only a session that is aside may do. Call it at rest. */
    boolean isSlowIn(String topic) {
        return intake.hasCuesIn(topic) || lanes.twinsIn(topic).stream().anyMatch(writer::isStaging);
    }

    /** Leaves nothing unreported or unswept. Call it at rest. */
    void finish() throws SQLException {
        settle(true);
    }

    /** Starts on the copies that lie ahead of a held record. Call it at rest. */
    void expect(TableTrouble held, List<Glimpse> ahead) throws SQLException {
        for (Glimpse glimpse : ahead) {
            writer.expect(
                    lanes.of(glimpse.source(), glimpse.table(), glimpse.topic(), held.partition(), held.offset()),
                    held.offset(),
                    glimpse.epoch());
        }
    }

    /** Tells the target's readers of a hold, and returns the tables that wait for it. Call it at rest. */
    Set<Twin> show(Hold hold) throws SQLException {
        TableTrouble trouble = hold.trouble();
        Set<Twin> twins = new LinkedHashSet<>(
                target.get().progress().twinsIn(trouble.partition().topic()));
        trouble.twin().ifPresent(twins::add);
        for (Twin twin : twins) {
            if (context.config().holds().pauses(twin.sourceTable())) {
                target.get().statuses().show(twin);
            } else {
                target.get().statuses().hold(twin, trouble.partition(), trouble.offset(), hold.reason());
            }
        }
        writer.commit(Map.of());
        return twins;
    }

    private long now() {
        return context.clock().getAsLong();
    }

    @Override
    public void close() {
        context.metrics().held(road, 0);
        if (aside && actsOnCues) {
            target.abort();
        }
        target.close();
    }
}

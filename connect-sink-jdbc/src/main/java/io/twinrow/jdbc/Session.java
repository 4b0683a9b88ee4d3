package io.twinrow.jdbc;

import io.twinrow.jdbc.batch.BatchWriter;
import io.twinrow.jdbc.batch.LayoutMidTransactionException;
import io.twinrow.jdbc.batch.Reporter;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.dialect.SharedTarget;
import io.twinrow.jdbc.dialect.Target;
import io.twinrow.jdbc.foreign.ForeignReader;
import io.twinrow.jdbc.intake.Backlog;
import io.twinrow.jdbc.intake.Batch;
import io.twinrow.jdbc.intake.Continuity;
import io.twinrow.jdbc.intake.Intake;
import io.twinrow.jdbc.intake.KeyChanges;
import io.twinrow.jdbc.intake.Lanes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Everything that a task holds for one connection. After any failure it is dropped whole, and the records reread.
 *
 * <p>Invariant: while a batch is being written, the task only adds to the backlog. It uses the writer, and takes from
 * the backlog, only once that write has ended.
 */
final class Session implements AutoCloseable {
    /** How long a steady trickle of records may put off a write. */
    private static final long MAX_DELAY_MS = 100;

    private static final long UPKEEP_MS = 2_000;
    private static final long REFRESH_MS = 60_000;
    private static final Duration SOON = Duration.ofMillis(1);
    private static final Duration WHILE_WRITING = Duration.ofMillis(2);
    private static final Duration IDLE = Duration.ofMillis(500);

    private final Sink.Context context;
    private final SharedTarget target;
    private final BatchWriter writer;
    private Continuity continuity;
    private Backlog backlog;
    private Intake intake;
    private long waitingSince;
    private long lastUpkeep;
    private long lastRefresh;
    private boolean worked;

    Session(Sink.Context context, Target target) throws SQLException {
        this.context = context;
        this.target = new SharedTarget(target, context.background());
        target.progress().prepare();
        writer = new BatchWriter(target, context.config(), new Reporter(context.metrics(), context.deadLetters()));
        lastRefresh = now();
        startReading();
    }

    private void startReading() throws SQLException {
        SinkConfig config = context.config();
        var lanes = new Lanes(config, target);
        continuity = new Continuity(config.name(), context.partitions(), target, context.safeOffsets());
        backlog = new Backlog(
                new KeyChanges(context.partitions(), lanes, writer::isReferenced), context.maxBytes(), context.clock());
        var foreign = new ForeignReader(
                context.partitions()::countOf, source -> target.get().progress().knows(source));
        intake = new Intake(foreign, continuity, lanes, backlog, context.metrics(), config.usesDeadLetters());
    }

    /** Returns whether the target has been seen to work: a batch was committed, or all has been well for a while. */
    boolean accept(Collection<SinkRecord> records) throws SQLException {
        worked = false;
        if (backlog.size() == 0) {
            waitingSince = now();
        }
        try {
            intake.accept(records);
            if (!target.isBusy() || isBatchFull()) {
                target.await();
                upkeep(records.isEmpty());
                writeDue(records.isEmpty() || now() - waitingSince >= MAX_DELAY_MS);
            }
            context.metrics().held(backlog.bytes());
            context.partitions().pauseOnly(backlog.toPause(context.partitions().assigned()));
            context.partitions().wakeIn(nextLook(records.isEmpty()));
        } catch (LayoutMidTransactionException e) {
            writer.startOver(e.step());
            startReading();
            context.rewind();
        }
        return worked;
    }

    private Duration nextLook(boolean idle) throws SQLException {
        if (target.isBusy()) {
            return WHILE_WRITING;
        }
        target.await();
        return backlog.size() > 0 && !idle ? SOON : IDLE;
    }

    private boolean isBatchFull() {
        return backlog.size() >= context.config().batchSize() || backlog.isFull();
    }

    private void writeDue(boolean everything) throws SQLException {
        while ((everything && backlog.size() > 0) || isBatchFull()) {
            target.await();
            boolean heavy = backlog.isFull();
            Batch batch = backlog.take(context.config().batchSize());
            if (batch == null) {
                break;
            }
            if (batch.complete()) {
                Map<TopicPartition, Long> offsets = continuity.advance(backlog);
                target.start(
                        () -> {
                            writer.write(batch.steps());
                            writer.commit(offsets);
                        },
                        () -> committed(offsets));
            } else {
                writer.write(batch.steps());
            }
            if (heavy) {
                target.await(); // Reading on would double the heap that is held.
            }
            waitingSince = now();
        }
    }

    private void committed(Map<TopicPartition, Long> offsets) {
        context.safeOffsets().set(offsets);
        worked = true;
    }

    private void upkeep(boolean idle) throws SQLException {
        if (now() - lastUpkeep < UPKEEP_MS) {
            return;
        }
        lastUpkeep = now();
        target.get().touch();
        if (backlog.isSpilling()) {
            return;
        }
        continuity.catchUp();
        Map<TopicPartition, Long> offsets = continuity.advance(backlog);
        // This also ends the transaction that a read has begun.
        writer.commit(offsets);
        context.safeOffsets().set(offsets);
        if (idle && backlog.size() == 0) {
            context.metrics().lag(0);
        }
        if (now() - lastRefresh >= REFRESH_MS) {
            lastRefresh = now();
            writer.refresh();
            worked = true;
        }
    }

    private long now() {
        return context.clock().getAsLong();
    }

    @Override
    public void close() {
        target.close();
    }
}

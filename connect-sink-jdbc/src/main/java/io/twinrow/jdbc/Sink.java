package io.twinrow.jdbc;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.task.Retries;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.dialect.Target;
import io.twinrow.jdbc.intake.Partitions;
import io.twinrow.jdbc.intake.SafeOffsets;
import io.twinrow.jdbc.progress.ContestedException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies a task's records to the target, once each, across failures.
 *
 * <p>Invariant: nothing in memory outlives a failure. Whether or not a commit went through, the task rewinds to offsets
 * known to be safe, and the marks in the target tell it which of the records are repeats.
 */
public final class Sink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sink.class);

    /** Losing a race this often in a row is no coincidence. */
    private static final int FREE_CONTESTS = 10;

    private final Context context;
    private final Opener opener;
    private final Retries retries;
    private @Nullable Session session;
    private boolean mustRewind;
    private int contests;

    @FunctionalInterface
    public interface Opener {
        Target open() throws SQLException;
    }

    /**
     * What outlives a connection.
     *
     * @param maxBytes about how much heap the unwritten changes may hold
     * @param clock in milliseconds
     * @param background writes a batch while the task reads the next
     */
    public record Context(
            SinkConfig config,
            Partitions partitions,
            SafeOffsets safeOffsets,
            SinkMetrics metrics,
            @Nullable ErrantRecordReporter deadLetters,
            long maxBytes,
            LongSupplier clock,
            Executor background) {
        void rewind() {
            partitions.pauseOnly(Set.of());
            partitions.seek(safeOffsets.all());
            partitions.wakeIn(Duration.ofMillis(100));
        }
    }

    public Sink(Context context, Opener opener) {
        this.context = context;
        this.opener = opener;
        retries = context.config().retries();
    }

    public void put(Collection<SinkRecord> records) {
        context.safeOffsets().noteArrival(records);
        if (mustRewind) {
            mustRewind = false;
            context.rewind();
            return;
        }
        try {
            if (session().accept(records)) {
                retries.succeeded();
                contests = 0;
            }
        } catch (SQLException | RetriableException e) {
            close();
            recover(e);
            context.rewind();
        } catch (WakeupException e) {
            // The worker wakes its consumer to pause or stop the task, and sees that for itself after this put.
            close();
            context.rewind();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void recover(Exception failure) {
        if (failure instanceof ContestedException && ++contests <= FREE_CONTESTS) {
            LOG.info("Reading the target's progress again: {}", failure.getMessage());
        } else if (failure instanceof SQLException sql && !Retries.mayPass(sql)) {
            throw new ReplicationException(
                    "The target database",
                    String.valueOf(failure.getMessage()),
                    "correct that, and restart the task. Nothing of the failed batch was kept",
                    failure);
        } else {
            retries.failed(failure instanceof SQLException ? "The target database" : "Kafka", failure);
        }
    }

    /** What Kafka may record as consumed. */
    public Map<TopicPartition, Long> safeOffsets() {
        return context.safeOffsets().all();
    }

    /** Unwritten records of the other partitions are read again. A worker allows no seek here, so the next put does it. */
    public void revoke(Collection<TopicPartition> partitions) {
        if (!partitions.isEmpty()) {
            close();
            context.safeOffsets().forget(partitions);
            mustRewind = true;
        }
    }

    private Session session() throws SQLException {
        if (session == null) {
            Target target = opener.open();
            try {
                session = new Session(context, target);
            } catch (SQLException | RuntimeException e) {
                target.close();
                throw e;
            }
        }
        return session;
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
            session = null;
        }
    }
}

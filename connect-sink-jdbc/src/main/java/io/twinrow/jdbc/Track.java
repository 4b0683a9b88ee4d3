package io.twinrow.jdbc;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.task.Retries;
import io.twinrow.jdbc.batch.LayoutMidTransactionException;
import io.twinrow.jdbc.hold.Road;
import io.twinrow.jdbc.hold.TableTrouble;
import io.twinrow.jdbc.kafka.Share;
import io.twinrow.jdbc.progress.ContestedException;
import io.twinrow.jdbc.target.Target;
import java.sql.SQLException;
import java.util.Collection;
import java.util.function.Consumer;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One session after another, for some of a task's partitions.
 *
 * <p>Invariant: nothing in memory outlives a failure. Whether or not a commit went through, the track rewinds to offsets
 * known to be safe, and the marks in the target tell it which of the records are repeats.
 */
final class Track implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Track.class);

    /** Losing a race this often in a row is no coincidence. */
    private static final int FREE_CONTESTS = 10;

    private final Sink.Context context;
    private final Share share;
    private final Sink.Opener opener;
    private final Road road;
    private final Consumer<TableTrouble> troubled;
    private final Retries retries;
    private @Nullable Session session;
    private int contests;

    @FunctionalInterface
    interface Work {
        void run(Session session) throws SQLException;
    }

    Track(Sink.Context task, Share share, Sink.Opener opener, Road road, Consumer<TableTrouble> troubled) {
        this.share = share;
        this.opener = opener;
        this.road = road;
        this.troubled = troubled;
        context = task.over(share);
        retries = task.config().retries();
    }

    Road road() {
        return road;
    }

    Share share() {
        return share;
    }

    void put(Collection<SinkRecord> records) {
        run(open -> {
            if (open.accept(records)) {
                retries.succeeded();
                contests = 0;
            }
        });
    }

    /** Runs the work if the track has a session, and that is at rest. */
    void atRest(Work work) {
        if (session != null) {
            run(open -> {
                if (open.isAtRest()) {
                    work.run(open);
                }
            });
        }
    }

    /** Drops the session, and has its unwritten records read again. */
    void reset() {
        close();
        context.rewind();
    }

    private void run(Work work) {
        try {
            work.run(session());
        } catch (TableTrouble trouble) {
            reset();
            troubled.accept(trouble);
        } catch (LayoutMidTransactionException e) {
            reset();
            run(next -> next.followLayouts(e.steps()));
        } catch (SQLException | RetriableException e) {
            reset();
            recover(e);
        } catch (WakeupException e) {
            // The worker wakes its consumer to pause or stop the task, and sees that for itself after this put.
            reset();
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

    private Session session() throws SQLException {
        if (session == null) {
            Target target = opener.open();
            try {
                session = new Session(context, target, road);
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

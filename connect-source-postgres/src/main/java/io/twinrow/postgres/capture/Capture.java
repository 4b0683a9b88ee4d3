package io.twinrow.postgres.capture;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.source.Outbox;
import io.twinrow.common.source.SourceMetrics;
import io.twinrow.common.task.Retries;
import io.twinrow.common.task.TaskMetrics;
import io.twinrow.postgres.server.Blockers;
import io.twinrow.postgres.server.Errand;
import io.twinrow.postgres.server.Finding;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.server.StrayBytes;
import io.twinrow.postgres.state.Checkpoint;
import io.twinrow.postgres.state.Outlet;
import io.twinrow.postgres.state.Place;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToLongFunction;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** A running source: it starts its feed, retries what may pass, and hands over what was read before it fails. */
public final class Capture implements AutoCloseable {
    /** Connect shows a task as running once it has started. By then a write should be sure to be captured. */
    private static final long START_WAIT_MS = 30_000;

    private static final long POLL_WAIT_MS = 100;
    private static final Duration LAST_RECORDS = Duration.ofSeconds(30);
    private static final Duration EXTRA_BEAT_PAUSE = Duration.ofSeconds(2);

    private final PostgresSourceConfig config;
    private final Retries retries;
    private final Blockers setupBlockers;
    private final StoredOffset stored;
    private final @Nullable Checkpoint resumeAt;
    private final SourceMetrics metrics = new SourceMetrics();
    private final TaskMetrics published;
    private final AtomicBoolean committed = new AtomicBoolean();
    private long extraBeatAt = System.nanoTime();
    private @Nullable Errand<Checkpoint> setup;
    private volatile @Nullable Running running;
    private @Nullable Failure failure;

    private record Running(Feed feed, Outbox outbox, Place place) {}

    private record Failure(ReplicationException error, Map<String, ?> offset, Instant latest) {}

    public Capture(PostgresSourceConfig config, String connectorName, OffsetStorageReader offsets) {
        this.config = config;
        retries = Retries.of(config);
        setupBlockers = new Blockers(config, "the new slot");
        stored = new StoredOffset(offsets, config.options());
        resumeAt = stored.read();
        if (!config.streams() && resumeAt != null && resumeAt.place().lsn() != 0) {
            throw new ReplicationException(
                    "Slot " + config.slotName(),
                    "with snapshot.mode=initial_only nothing would read it, and it would keep the log for ever",
                    "set snapshot.mode back, or " + Finding.RESET);
        }
        stored.start();
        published = metrics.register(
                connectorName,
                Map.of("LagBytes", () -> gauge(Feed::lagBytes), "RetainedBytes", () -> gauge(Feed::retainedBytes)));
    }

    public void start() {
        try {
            Running now = running(START_WAIT_MS);
            if (now != null) {
                now.feed().connect();
            }
        } catch (SQLException e) {
            recover(e);
        }
    }

    public List<SourceRecord> poll() {
        Running now = running;
        if (failure != null && now != null) {
            return drain(now.outbox(), failure);
        }
        try {
            now = running(POLL_WAIT_MS);
            if (now == null) {
                return List.of();
            }
            now.feed().fill();
            retries.succeeded();
        } catch (SQLException e) {
            recover(e);
            if (now != null && Session.isOutOfReach(e) && now.place().lineage().cutOff()) {
                now.outbox().beatSoon();
                return take(now);
            }
            // This task may have a successor by now, whose offset a heartbeat would overwrite with an older one.
            return List.of();
        } catch (ReplicationException e) {
            return fail(e);
        } catch (OutOfMemoryError e) {
            throw new ReplicationException(
                    "Source " + config.options().name(),
                    "the worker ran out of heap, perhaps on a very large row",
                    "give the worker more heap, and restart it",
                    e);
        }
        if (committed.getAndSet(false)) {
            keepAnOffsetPending(now.outbox());
        }
        return take(now);
    }

    public void acknowledged(SourceRecord record) {
        Running now = running;
        if (now != null) {
            now.outbox().acknowledged(record);
        }
    }

    /** Connect may have stored an offset. */
    public void committed() {
        stored.refreshSoon();
        committed.set(true);
    }

    @Override
    public void close() {
        stored.close();
        if (setup != null) {
            setup.close();
        }
        Running now = running;
        if (now != null) {
            now.feed().close();
            now.outbox().close();
        }
        published.close();
    }

    /**
     * A stale task that wakes up stores its old offset. Connect then stops this task too, and stores its offset again
     * only if a record has gone out since the last commit. In exactly-once mode that record is followed by a commit at
     * once, hence the pause.
     */
    private void keepAnOffsetPending(Outbox outbox) {
        long now = System.nanoTime();
        if (now - extraBeatAt >= 0) {
            outbox.beatSoon();
            extraBeatAt = now + EXTRA_BEAT_PAUSE.toNanos();
        }
    }

    private static List<SourceRecord> take(Running now) {
        return now.outbox().take(() -> now.feed().offset(true));
    }

    private @Nullable Running running(long waitMs) throws SQLException {
        if (running == null) {
            startingPoint(waitMs).ifPresent(start -> {
                Outlet outlet = Outlet.of(config, start, metrics);
                Feed feed = config.streams() ? new StreamFeed(outlet, stored) : new CopyOnlyFeed(outlet);
                running = new Running(feed, outlet.outbox(), outlet.place());
            });
        }
        return running;
    }

    private Optional<Checkpoint> startingPoint(long waitMs) throws SQLException {
        if (!config.streams()) {
            return Optional.of(
                    resumeAt != null ? resumeAt : new Checkpoint(Place.start(0, 0, 0), List.of(), List.of()));
        }
        if (resumeAt != null && resumeAt.place().lsn() != 0 && !stored.isReleased()) {
            return Optional.of(Receipts.overtaking(resumeAt, config));
        }
        if (setup == null) {
            setup = Setup.begin(config, resumeAt);
        }
        Optional<Checkpoint> start = setup.await(waitMs);
        if (start.isPresent()) {
            setup.close();
        } else {
            setupBlockers.look(List.of());
        }
        return start;
    }

    private void recover(SQLException e) {
        Running now = running;
        if (now != null) {
            now.feed().recover();
        } else if (setup != null) {
            setup.close();
            setup = null;
        }
        if (Retries.mayPass(e)) {
            retries.failed("Source " + config.options().name(), e);
            return;
        }
        if (now != null && config.streams()) {
            explain(now.place(), e);
        }
        SQLException told = StrayBytes.discreet(e, config.options());
        throw Finding.of(told, config).exception(told);
    }

    /** The server's own words for a lost slot or publication name no remedy. */
    private void explain(Place place, SQLException e) {
        try (Session session = Session.open(config)) {
            Continuity.verify(session, config, place);
        } catch (SQLException another) {
            e.addSuppressed(another);
        }
    }

    /** The error may have struck in the middle of a change, so the open transaction is read again from its start. */
    private List<SourceRecord> fail(ReplicationException error) {
        Running now = running;
        if (now == null || now.outbox().isSettled()) {
            throw error;
        }
        failure = new Failure(error, now.feed().offset(false), Instant.now().plus(LAST_RECORDS));
        return drain(now.outbox(), failure);
    }

    private static List<SourceRecord> drain(Outbox outbox, Failure failure) {
        if (outbox.isSettled() || Instant.now().isAfter(failure.latest())) {
            throw failure.error();
        }
        if (outbox.isEmpty()) {
            outbox.awaitAcknowledgements();
            return List.of();
        }
        return outbox.take(failure::offset);
    }

    private long gauge(ToLongFunction<Feed> reading) {
        Running now = running;
        return now == null ? 0 : reading.applyAsLong(now.feed());
    }
}

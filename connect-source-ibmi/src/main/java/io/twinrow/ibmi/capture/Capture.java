package io.twinrow.ibmi.capture;

import io.twinrow.common.change.SourceId;
import io.twinrow.common.source.Emitter;
import io.twinrow.common.source.Outbox;
import io.twinrow.common.source.SourceMetrics;
import io.twinrow.common.source.Topics;
import io.twinrow.common.task.Retries;
import io.twinrow.common.task.TaskMetrics;
import io.twinrow.ibmi.catalog.CaptureRules;
import io.twinrow.ibmi.catalog.Database;
import io.twinrow.ibmi.catalog.Inventory;
import io.twinrow.ibmi.catalog.JdbcDatabase;
import io.twinrow.ibmi.host.ApiJob;
import io.twinrow.ibmi.host.Host;
import io.twinrow.ibmi.progress.Progress;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A running source. It connects on its first poll, and again after a lost connection.
 *
 * <p>Invariant: {@code safe} was taken between two transactions, and all that it covers is in the outbox or beyond.
 * Records carry it as their offset, and a new connection resumes from it.
 */
public final class Capture implements AutoCloseable {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long IDLE_MS = 2;

    private final Host host;
    private final Database.Opener databases;
    private final CaptureRules rules;
    private final Retries retries;
    private final Outbox outbox;
    private final Topics topics;
    private final Emitter emitter;
    private final Sender sender;
    private final Generations generations;
    private final SourceMetrics metrics = new SourceMetrics();
    private final TaskMetrics published;
    private Progress safe;
    private boolean overdue;
    private @Nullable Session session;

    /**
     * Prepares to resume from what Connect has stored.
     *
     * @param store reads the offset that Connect has stored by now
     */
    public Capture(
            String connector,
            Host host,
            Database.Opener databases,
            CaptureRules rules,
            SourceId source,
            Retries retries,
            Supplier<Progress> store) {
        this.host = host;
        this.databases = databases;
        this.rules = rules;
        this.retries = retries;
        safe = store.get();
        outbox = new Outbox(rules.options(), safe.toOffset());
        topics = new Topics(rules.options());
        safe.tables().stream()
                .filter(table -> !table.topic().isEmpty())
                .forEach(table -> topics.restore(table.table(), table.topic()));
        emitter = new Emitter(rules.options(), source, topics, outbox, metrics);
        sender = new Sender(rules, source, metrics);
        generations = new Generations(safe.generation(), store, outbox);
        published = metrics.register(connector, Map.of());
    }

    public List<SourceRecord> poll() throws InterruptedException {
        try {
            work(session != null ? session : connect());
        } catch (IOException e) {
            retry(e);
        } catch (SQLException e) {
            if (!Retries.mayPass(e)) {
                throw JdbcDatabase.refused(e);
            }
            retry(e);
        }
        return outbox.take(() -> {
            overdue = !save();
            return safe.toOffset();
        });
    }

    public void acknowledged(SourceRecord record) {
        outbox.acknowledged(record);
    }

    private void work(Session connected) throws IOException, SQLException, InterruptedException {
        long began = System.nanoTime();
        while (outbox.hasRoom() && System.nanoTime() - began < POLL_NANOS) {
            boolean worked = connected.step();
            // Batches may keep ending inside transactions; the offset must move all the same.
            overdue = overdue && !save();
            if (!worked) {
                if (!outbox.isEmpty()) {
                    break;
                }
                Thread.sleep(IDLE_MS);
            }
        }
    }

    private boolean save() {
        if (session == null || !session.isBetweenTransactions()) {
            return false;
        }
        safe = session.progress();
        metrics.tablesToCopy(
                safe.tables().stream().filter(t -> t.phase().isPending()).count());
        if (safe.readUpToMs() > 0) {
            metrics.reading(safe.readUpToMs());
        }
        if (safe.readUpToMs() > 0 || safe.journals().isEmpty()) {
            retries.succeeded();
        }
        return true;
    }

    private Session connect() throws IOException, SQLException {
        ApiJob job = host.openApiJob();
        Session opened = null;
        try {
            Database database = databases.open();
            var tables = new Tables(rules, database, topics, generations, safe);
            var deliveries = new Deliveries(emitter, outbox);
            opened = new Session(job, new Shared(rules, tables, database, sender, deliveries, generations));
            opened.resume(host, Inventory.take(rules, database, job), safe.journals());
            session = opened;
            return opened;
        } catch (IOException | SQLException | RuntimeException e) {
            job.close();
            if (opened != null) {
                opened.close();
            }
            throw e;
        }
    }

    private void retry(Exception failure) {
        disconnect();
        retries.failed(host.toString(), failure);
    }

    private void disconnect() {
        Session lost = session;
        session = null;
        if (lost != null) {
            lost.close();
        }
    }

    @Override
    public void close() {
        disconnect();
        outbox.close();
        published.close();
    }
}

package io.twinrow.jdbc.batch;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Operation;
import io.twinrow.jdbc.apply.Findings;
import io.twinrow.jdbc.intake.Step;
import io.twinrow.jdbc.metrics.SinkMetrics;
import io.twinrow.jdbc.metrics.SinkMetrics.Counter;
import io.twinrow.jdbc.progress.Conflict;
import io.twinrow.jdbc.progress.Lane;
import io.twinrow.jdbc.progress.ProgressStore;
import io.twinrow.jdbc.progress.Twin;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the log, the metrics, the conflict table and the dead-letter topic what became of the changes. */
public final class Reporter {
    private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);

    private final ProgressStore progress;
    private final SinkMetrics metrics;
    private final @Nullable ErrantRecordReporter deadLetters;

    /** Counted at the commit, or a retry would count twice. */
    private final Map<Counter, Long> uncommitted = new EnumMap<>(Counter.class);

    private final Map<Warning, Long> uncommittedWarnings = new HashMap<>();
    private final Map<Twin, Long> uncommittedTimes = new HashMap<>();
    private long lastSourceTimeMs;

    private record Warning(Lane lane, Counter counter) {}

    public Reporter(ProgressStore progress, SinkMetrics metrics, @Nullable ErrantRecordReporter deadLetters) {
        this.progress = progress;
        this.metrics = metrics;
        this.deadLetters = deadLetters;
    }

    @SuppressWarnings("EnumOrdinal") // Only to count.
    void written(List<Stretch> stretches) {
        long[] counts = new long[Operation.values().length];
        for (Stretch stretch : stretches) {
            for (Step step : stretch.steps()) {
                counts[step.change().operation().ordinal()]++;
            }
            lastSourceTimeMs = stretch.last().change().provenance().commitTimeMs();
        }
        for (Operation operation : Operation.values()) {
            uncommitted.merge(Counter.of(operation), counts[operation.ordinal()], Long::sum);
        }
    }

    /** Returns once the dead letters are in Kafka: after the commit, nothing would send them again. */
    void found(Collection<Lane> written, Findings findings) throws SQLException {
        progress.record(findings.all(Findings.Conflicted.class).stream()
                .map(Findings.Conflicted::conflict)
                .toList());
        for (Findings.Notice notice : findings.all(Findings.Notice.class)) {
            LOG.warn("{}", notice.message());
            countWarning(notice.step().lane(), notice.counter());
        }
        Map<Twin, Lane> lanes = new HashMap<>();
        for (Findings.Conflicted found : findings.all(Findings.Conflicted.class)) {
            Conflict conflict = found.conflict();
            LOG.warn("{}: conflict on the {}; {}", conflict.twin().target(), conflict.key(), conflict.outcome());
            countWarning(lanes.computeIfAbsent(conflict.twin(), twin -> anyLane(twin, written)), Counter.CONFLICTS);
        }
        sendDeadLetters(findings.all(Findings.Rejected.class));
    }

    void reached(Twin twin, long sourceTimeMs) {
        uncommittedTimes.merge(twin, sourceTimeMs, Math::max);
    }

    Map<Twin, Long> takeReached() {
        return metrics.takeReached();
    }

    void committed() {
        uncommittedTimes.forEach(metrics::reached);
        if (!uncommitted.isEmpty()) {
            metrics.lag(System.currentTimeMillis() - lastSourceTimeMs);
        }
        uncommitted.forEach(metrics::add);
        uncommittedWarnings.forEach(
                (warning, amount) -> metrics.warnings().add(warning.lane(), warning.counter(), amount));
        uncommitted.clear();
        uncommittedWarnings.clear();
        uncommittedTimes.clear();
    }

    void countConflict() {
        metrics.add(Counter.CONFLICTS, 1);
    }

    private void sendDeadLetters(List<Findings.Rejected> rejections) {
        List<Future<Void>> sent = new ArrayList<>();
        for (Findings.Rejected rejected : rejections) {
            if (deadLetters == null) {
                throw rejected.reason();
            }
            LOG.warn(
                    "Sending a change to the dead-letter topic. {}",
                    rejected.reason().getMessage());
            countWarning(rejected.step().lane(), Counter.DEAD_LETTERS);
            rejected.step()
                    .deliveries()
                    .forEach(half -> sent.add(deadLetters.report(half.letter(), rejected.reason())));
        }
        try {
            for (Future<Void> letter : sent) {
                letter.get();
            }
        } catch (ExecutionException e) {
            throw new ReplicationException(
                    "The dead-letter topic",
                    "it did not take a record: " + e.getCause(),
                    "make errors.deadletterqueue.topic.name writable, and restart the task",
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ConnectException("Interrupted while sending dead letters", e);
        }
    }

    private static Lane anyLane(Twin twin, Collection<Lane> lanes) {
        return lanes.stream()
                .filter(lane -> lane.twin().equals(twin))
                .findFirst()
                .orElseThrow();
    }

    private void countWarning(Lane lane, Counter counter) {
        count(counter);
        uncommittedWarnings.merge(new Warning(lane, counter), 1L, Long::sum);
    }

    private void count(Counter counter) {
        uncommitted.merge(counter, 1L, Long::sum);
    }
}

package io.twinrow.ibmi;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.record.RecordReader;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.ibmi.catalog.Database;
import io.twinrow.ibmi.progress.Progress;
import io.twinrow.simulated.ibmi.ScratchLibrary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/** Runs the real task as a worker would, with a {@link Twin} in place of Kafka and a sink. */
final class Source implements AutoCloseable {
    final Twin twin = new Twin();
    final List<SourceRecord> records = new ArrayList<>();

    private final ScratchLibrary library;
    private final Map<String, String> options;
    private final RecordReader reader = new RecordReader();
    private IbmiSourceTask task;
    private Map<String, ?> sent;
    private Map<String, ?> stored;
    private boolean storing = true;
    private int requests;
    private UnaryOperator<Database> standIn = UnaryOperator.identity();

    Source(ScratchLibrary library) {
        this.library = library;
        options = library.sourceOptions();
        set("name", UUID.randomUUID()).set("topic.prefix", "i").set("heartbeat.interval.ms", 10);
        set("retry.backoff.ms", 10);
    }

    Source set(String option, Object value) {
        options.put(option, value.toString().replace("$L", library.name()));
        return this;
    }

    /** The messages of {@code validate}, each after its option. */
    List<String> validate() {
        return new IbmiSourceConnector()
                .validate(options).configValues().stream()
                        .flatMap(value -> value.errorMessages().stream().map(message -> value.name() + ": " + message))
                        .toList();
    }

    /** Starts a new task from the stored offset, without polling it. */
    Source restart() {
        close();
        task = new IbmiSourceTask(standIn);
        task.initialize(new Context());
        task.start(options);
        return this;
    }

    /** Starts a task, and polls until every copy has ended and the journal has been read. */
    Source start() {
        return restart().catchUp();
    }

    Source recopy(String... files) {
        int token = ++requests;
        return set(
                "recopy.requests",
                Arrays.stream(files).map(f -> "$L." + f + ':' + token).collect(joining(";")));
    }

    /** Whether the worker's offset flushes happen. */
    Source storeOffsets(boolean store) {
        storing = store;
        return this;
    }

    /** Remembers the last offset. Running the result stores it, as a frozen task does when it wakes. */
    Runnable freeze() {
        Map<String, ?> old = sent;
        return () -> {
            close();
            sent = old;
            stored = old;
        };
    }

    Source behind(UnaryOperator<Database> database) {
        standIn = database;
        return this;
    }

    Source catchUp() {
        long now = System.currentTimeMillis() + 1;
        return pollUntil(() -> {
            Progress progress = progress();
            return progress.generation() + progress.tables().size() > 0
                    && progress.tables().stream()
                            .noneMatch(table -> table.phase().isPending())
                    && (progress.journals().isEmpty() || progress.readUpToMs() > now);
        });
    }

    Source pollUntil(BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
        do {
            assertThat(System.nanoTime() - deadline)
                    .as(() -> "waiting at " + progress())
                    .isNegative();
            poll();
        } while (!condition.getAsBoolean());
        return this;
    }

    void poll() {
        try {
            for (SourceRecord record : task.poll()) {
                task.commitRecord(record, null);
                sent = record.sourceOffset();
                if (RecordReader.hasEnvelope(record)) {
                    records.add(record);
                    twin.apply(reader.read(record));
                }
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        stored = storing ? sent : stored;
    }

    /** Polls until the task stops, and returns why. */
    String failure() {
        Throwable failure = catchThrowable(this::catchUp);
        assertThat(failure).isInstanceOf(ReplicationException.class);
        return failure.getMessage().replace(library.name(), "$L");
    }

    /** The offset of the last record. */
    Progress progress() {
        return Progress.parse(sent);
    }

    TableId id(String file) {
        String[] parts = file.split("[()]", -1);
        return new TableId(library.name(), parts[0], parts.length > 1 ? parts[1] : null);
    }

    /** The twin's rows of {@code FILE} or {@code FILE(MEMBER)}. */
    List<String> rows(String file) {
        return twin.rows(id(file));
    }

    void assertExact(String... files) {
        catchUp();
        for (String file : files) {
            assertThat(rows(file)).as(file).isEqualTo(library.rows("SELECT * FROM $L." + file));
        }
    }

    /** The changes that were applied, each as its code and its last image. */
    List<String> changes() {
        return twin.applied().stream()
                .map(change -> change.operation().code()
                        + (change.operation() == Operation.TRUNCATE
                                ? ""
                                : " " + Twin.text(change.after() != null ? change.after() : change.before())))
                .toList();
    }

    Layout layout(String file) {
        return twin.applied().stream()
                .map(Change::layout)
                .filter(layout -> layout.table().equals(id(file)))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    @Override
    public void close() {
        if (task != null) {
            task.stop();
            task = null;
        }
    }

    private final class Context implements SourceTaskContext, OffsetStorageReader {
        @Override
        public Map<String, String> configs() {
            return options;
        }

        @Override
        public OffsetStorageReader offsetStorageReader() {
            return this;
        }

        @Override
        public <T> Map<String, Object> offset(Map<String, T> partition) {
            return stored == null ? null : new HashMap<>(stored);
        }

        @Override
        public <T> Map<Map<String, T>, Map<String, Object>> offsets(Collection<Map<String, T>> partitions) {
            throw new UnsupportedOperationException();
        }
    }
}

package io.twinrow.system.fault;

import io.twinrow.cli.cluster.Broker;
import io.twinrow.embedded.EmbeddedPostgres;
import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.Connector;
import io.twinrow.system.harness.TestWorker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/** Servers of its own, and a pipeline of each shape on them, so that one fault strikes all shapes at once. */
final class Site implements AutoCloseable {
    /** How long a dead worker or consumer keeps its work. */
    static final int SESSION_TIMEOUT_MS = 6_000;

    /** The tables that are there from the start. */
    static final Tables FIRST = Tables.named("first");

    private final EmbeddedPostgres source = Cluster.newPostgres(Map.of());
    private final EmbeddedPostgres target = Cluster.newPostgres(Map.of());
    private final Broker broker = Cluster.newBroker(Map.of());
    private final String group = Cluster.uniqueName("site");
    private final Map<String, String> workerSettings;
    private final List<TestWorker> workers = new ArrayList<>();
    private final List<Line> lines = new ArrayList<>();

    /** The application is writing by now, but no connector is posted. */
    Site(long seed, Map<String, String> workerSettings) {
        this.workerSettings = workerSettings;
        addWorker(Map.of());
        for (Line.Shape shape : Line.Shape.values()) {
            Line line = Line.of(shape, worker(), source.createDatabase(), target.createDatabase(), seed + lines.size());
            line.application().add(FIRST);
            if (shape == Line.Shape.WIDE) {
                // With whole old rows, a change out of order would be a conflict.
                line.sourceDb().execute("ALTER TABLE " + FIRST.keyed() + " REPLICA IDENTITY FULL");
            }
            lines.add(line);
        }
    }

    void post() {
        lines.forEach(line -> {
            line.source().post();
            line.sink().post();
        });
    }

    /** Starts one more worker in the same cluster. */
    TestWorker addWorker(Map<String, String> ownSettings) {
        TestWorker.Builder builder = TestWorker.builder()
                .named(group + "-worker" + workers.size())
                .broker(broker)
                .set("group.id", group)
                .set("session.timeout.ms", String.valueOf(SESSION_TIMEOUT_MS))
                .set("heartbeat.interval.ms", "500");
        workerSettings.forEach(builder::set);
        ownSettings.forEach(builder::set);
        TestWorker worker = builder.start();
        workers.add(worker);
        return worker;
    }

    TestWorker worker() {
        return workers.get(0);
    }

    EmbeddedPostgres source() {
        return source;
    }

    EmbeddedPostgres target() {
        return target;
    }

    Broker broker() {
        return broker;
    }

    List<Line> lines() {
        return lines;
    }

    boolean isExactlyOnce() {
        return workerSettings.containsKey("exactly.once.source.support");
    }

    /** Runs the work for all pipelines at the same time. */
    void onEach(Consumer<Line> work) {
        try {
            CompletableFuture.allOf(lines.stream()
                            .map(line -> CompletableFuture.runAsync(
                                    () -> work.accept(line), task -> new Thread(task).start()))
                            .toArray(CompletableFuture[]::new))
                    .get();
        } catch (ExecutionException | InterruptedException e) {
            throw new AssertionError(e.getMessage(), e);
        }
    }

    /** Waits until each target holds the rows of its source, as a multiset, and all tasks run. */
    void awaitExact() {
        onEach(line -> {
            line.awaitExact();
            line.source().awaitRunning();
            line.sink().awaitRunning();
        });
    }

    /** How many of the connector's log lines hold this text. */
    long logged(Connector connector, String text) {
        return workers.stream()
                .flatMap(worker -> worker.logOf(connector))
                .filter(entry -> entry.contains(text))
                .count();
    }

    long copiesBegun(Line line, List<String> tables) {
        return workers.stream()
                .flatMap(worker -> worker.copiesBegunBy(line.source()))
                .filter(copy -> tables.stream().anyMatch(table -> copy.startsWith("public." + table + ':')))
                .distinct()
                .count();
    }

    @Override
    public void close() throws IOException {
        workers.forEach(TestWorker::kill);
        for (Line line : lines) {
            line.close();
        }
        broker.process().kill();
        source.close();
        target.close();
    }
}

package io.twinrow.system.benchmark;

import io.twinrow.cli.cluster.Broker;
import io.twinrow.cli.cluster.Folders;
import io.twinrow.cli.cluster.Jvm;
import io.twinrow.embedded.Database;
import io.twinrow.embedded.EmbeddedPostgres;
import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.TestWorker;
import io.twinrow.system.harness.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;

/** A broker, two PostgreSQL servers with fsync on, and a worker for each contender, started when first needed. */
final class Servers implements AutoCloseable {
    // A checkpoint is taken before each run, and none falls within one. A subscription that scans its table for each
    // update answers its sender too seldom for the default timeouts.
    private static final Map<String, String> POSTGRES = Map.of(
            "fsync",
            "on",
            "max_locks_per_transaction",
            "512",
            "shared_buffers",
            "512MB",
            "max_wal_size",
            "20GB",
            "checkpoint_timeout",
            "1h",
            "track_commit_timestamp",
            "on",
            "wal_sender_timeout",
            "10min",
            "wal_receiver_timeout",
            "10min",
            "wal_retrieve_retry_interval",
            "50ms");
    // The flags of Kafka's own start scripts.
    private static final Jvm JVM =
            Jvm.kafka().with("-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20", "-XX:InitiatingHeapOccupancyPercent=35");

    private final String twinrowsHeap;
    private final Optional<Path> profiles;
    private final Map<Contender, TestWorker> workers = new EnumMap<>(Contender.class);
    private final Path kafkaData = Cluster.FOLDER.resolve("kafka");
    private final Broker broker;
    private final EmbeddedPostgres source;
    private final EmbeddedPostgres target;
    private final Admin admin;
    private final Delay delay;

    Servers(String twinrowsHeap, Optional<Path> profiles) throws IOException {
        this.twinrowsHeap = twinrowsHeap;
        this.profiles = profiles;
        broker = new Broker(kafkaData, Cluster.FOLDER.resolve("broker.log"), JVM.with("-Xms1g", "-Xmx1g"), Map.of());
        broker.process().launch();
        source = Cluster.newPostgres(POSTGRES);
        target = Cluster.newPostgres(POSTGRES);
        broker.start();
        admin = new Topics(broker).admin();
        delay = new Delay(target.port(), Duration.ofMillis(5));
    }

    EmbeddedPostgres source() {
        return source;
    }

    EmbeddedPostgres target() {
        return target;
    }

    /** The same database, with a round trip of 5 ms. */
    Database fromAfar(Database near) {
        return new Database(near.host(), delay.port(), near.name(), near.user(), near.password());
    }

    Admin admin() {
        return admin;
    }

    TestWorker worker(Contender contender) {
        return workers.computeIfAbsent(contender, this::startWorker);
    }

    /** Starts to count what the servers use, and to profile the worker if that was asked for. */
    Meter meter(Scenario scenario, Contender contender) throws IOException {
        Optional<Meter.Worker> worker = Optional.ofNullable(workers.get(contender))
                .map(running -> new Meter.Worker(
                        running.pid(),
                        gcLog(contender),
                        profiles.map(folder -> folder.resolve(scenario + "-" + contender + ".jfr"))));
        return new Meter(
                worker,
                broker.process().pid(),
                pid(source),
                pid(target),
                () -> Long.parseLong(source.database("postgres").value("SELECT pg_current_wal_lsn() - '0/0'")));
    }

    /** Leaves no writing for a later run to pay for. */
    void checkpoint() {
        source.database("postgres").execute("CHECKPOINT");
        target.database("postgres").execute("CHECKPOINT");
    }

    static void drop(EmbeddedPostgres server, Database database) {
        server.database("postgres").execute("DROP DATABASE " + database.name() + " WITH (FORCE)");
    }

    /** Ends the workers, and with them whatever a failed scenario left running. */
    void clear() {
        workers.values().forEach(TestWorker::close);
        workers.clear();
    }

    @Override
    public void close() throws IOException {
        delay.close();
        admin.close(Duration.ZERO);
        clear();
        broker.process().kill();
        source.close();
        target.close();
        Folders.delete(kafkaData);
    }

    private TestWorker startWorker(Contender contender) {
        Path debezium = Path.of("target", "debezium").toAbsolutePath();
        String heap = contender.isTwinrow() ? twinrowsHeap : "2g";
        Jvm jvm = JVM.with("-Xms" + heap, "-Xmx" + heap, "-Xlog:gc:file=" + gcLog(contender));
        if (profiles.isPresent()) {
            jvm = jvm.with("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints");
        }
        return TestWorker.builder()
                .named(Cluster.uniqueName(contender + "-"))
                .broker(broker)
                .jvm(jvm)
                .set("plugin.path", Cluster.pluginPath() + (contender.isTwinrow() ? "" : "," + debezium))
                .set("key.converter", contender.converter())
                .set("value.converter", contender.converter())
                .set("offset.flush.interval.ms", "60000") // Connect's default, which the tests' workers shorten.
                .start();
    }

    private static Path gcLog(Contender contender) {
        return Cluster.FOLDER.resolve(contender + "-gc.log");
    }

    private static long pid(EmbeddedPostgres server) {
        return Long.parseLong(
                server.database("postgres").value("SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)"));
    }
}

package io.twinrow.system.benchmark;

import io.twinrow.embedded.Database;
import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.Connector;
import io.twinrow.system.harness.TestWorker;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;

/** A source and a sink connector: Twinrow's as in the sample configs, or Debezium's, tuned for throughput. */
final class ConnectLink implements Link {
    private static final Map<String, String> DEBEZIUM_SOURCE = Map.of(
            "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
            "plugin.name", "pgoutput",
            "max.batch.size", "8192",
            "max.queue.size", "32768",
            "tombstones.on.delete", "false",
            "producer.override.compression.type", "lz4",
            "producer.override.linger.ms", "20",
            "producer.override.batch.size", "524288");
    private static final Map<String, String> DEBEZIUM_SINK = Map.of(
            "connector.class", "io.debezium.connector.jdbc.JdbcSinkConnector",
            "insert.mode", "upsert",
            "primary.key.mode", "record_key",
            "delete.enabled", "true",
            "collection.name.format", "${source.table}",
            "batch.size", "5000",
            "use.reduction.buffer", "true",
            "dialect.postgres.unnest.insert.enabled", "true",
            "consumer.override.max.poll.records", "5000");

    private static final int TOPICS_PER_REQUEST = 1000;

    private final String prefix = Cluster.uniqueName("run");
    private final Admin admin;
    private final Database sourceDb;
    private final Database targetDb;
    private final Workload workload;
    private final List<String> topics;
    private final Connector source;
    private final Connector sink;

    ConnectLink(Servers servers, Contender contender, Database sourceDb, Database targetDb, Workload workload) {
        this.admin = servers.admin();
        this.sourceDb = sourceDb;
        this.targetDb = targetDb;
        this.workload = workload;
        TestWorker worker = servers.worker(contender);
        if (contender.isTwinrow()) {
            boolean packed = contender == Contender.TWINROW_PACKED;
            source = Connector.fromSample(
                    () -> worker, prefix + "-source", packed ? "packed/source.json" : "postgres-source.json");
            sink = Connector.fromSample(() -> worker, prefix + "-sink", packed ? "packed/sink.json" : "jdbc-sink.json")
                    .set("connection.user", targetDb.user());
            workload.source().forEach(source::set);
            workload.sink().forEach(sink::set);
        } else {
            source = new Connector(() -> worker, prefix + "-source", DEBEZIUM_SOURCE);
            if (contender == Contender.DEBEZIUM_EAGER) {
                source.set("poll.interval.ms", 5).set("producer.override.linger.ms", 10);
            }
            sink = new Connector(() -> worker, prefix + "-sink", DEBEZIUM_SINK)
                    .set("connection.username", targetDb.user());
        }
        source.set("database.hostname", sourceDb.host())
                .set("database.port", sourceDb.port())
                .set("database.dbname", sourceDb.name())
                .set("database.user", sourceDb.user())
                .set("database.password", sourceDb.password())
                .set("topic.prefix", prefix)
                .set("topic.creation.default.replication.factor", 1)
                .set("topic.creation.default.partitions", workload.partitions())
                .set("slot.name", prefix)
                .set("publication.name", prefix)
                .set("snapshot.mode", workload.kind() == Workload.Kind.COPY ? "initial" : "no_data");
        sink.set("connection.url", targetDb.url())
                .set("connection.password", targetDb.password())
                .set("topics.regex", prefix + "\\..*")
                .set("tasks.max", workload.partitions());
        topics = workload.source().containsKey("topic.layout")
                ? List.of(prefix + ".changes")
                : workload.tables().stream()
                        .map(table -> prefix + ".public." + table)
                        .toList();
        inRequests(topics)
                .forEach(some -> result(admin.createTopics(some.stream()
                                .map(topic -> new NewTopic(topic, workload.partitions(), (short) 1))
                                .toList())
                        .all()));
        Await.until(
                "the broker to know the topics",
                () -> result(admin.listTopics().names()).containsAll(topics));
    }

    @Override
    public void attach() {
        source.start();
        String streaming = "pg_replication_slots JOIN pg_stat_replication ON pid = active_pid"
                + " WHERE state IN ('catchup', 'streaming') AND slot_name = '" + prefix + "'";
        await("stream", () -> sourceDb.count(streaming) == 1);
    }

    @Override
    public void hold() {
        // Notices are records too, so the primer is known by its arrival.
        sink.start();
        Race.awaitPrimer(this, targetDb, workload);
        source.stop();
        sink.stop();
    }

    @Override
    public void ready() {
        sink.post().resume();
        String group = "connect-" + sink.name();
        await("get its partitions", () -> {
            var groups = result(admin.listGroups().all());
            return groups.stream().anyMatch(known -> known.groupId().equals(group))
                    && result(admin.describeConsumerGroups(List.of(group)).all()).get(group).members().stream()
                                    .filter(member -> !member.assignment()
                                            .topicPartitions()
                                            .isEmpty())
                                    .count()
                            == workload.partitions();
        });
    }

    @Override
    public void go() {
        if (workload.kind() == Workload.Kind.COPY) {
            source.post();
        } else {
            source.resume();
        }
    }

    @Override
    public void assertHealthy() {
        source.assertHealthy();
        sink.assertHealthy();
    }

    @Override
    public void remove() {
        source.close();
        sink.close();
        inRequests(topics).forEach(some -> result(admin.deleteTopics(some).all()));
    }

    /** A broker refuses to create or delete very many at once. */
    private static Stream<List<String>> inRequests(List<String> topics) {
        return IntStream.iterate(0, from -> from < topics.size(), from -> from + TOPICS_PER_REQUEST)
                .mapToObj(from -> topics.subList(from, Math.min(topics.size(), from + TOPICS_PER_REQUEST)));
    }

    private void await(String what, BooleanSupplier condition) {
        Await.until(prefix + " to " + what, () -> {
            assertHealthy();
            return condition.getAsBoolean();
        });
    }

    private static <T> T result(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}

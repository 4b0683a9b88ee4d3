package io.twinrow.cli.run;

import io.twinrow.cli.cluster.Worker;
import io.twinrow.cli.config.ConnectorFile;
import io.twinrow.cli.pipeline.ConnectorFiles;
import io.twinrow.common.config.Choice;
import io.twinrow.common.packed.RecordFormat;
import io.twinrow.common.source.SourceOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How the broker and the worker of {@code run} differ from stock ones, so that a minimal config works and loses nothing. */
final class RunSettings {
    /** How the names begin of the topics that serve one run only. */
    static final String PER_RUN_TOPICS = "connect-run-";

    private static final String LARGEST_RECORD = String.valueOf(256 << 20);

    private RunSettings() {}

    static Map<String, String> broker() {
        return Map.of(
                "auto.create.topics.enable", "true",
                "message.max.bytes", LARGEST_RECORD,
                "socket.request.max.bytes", String.valueOf(300 << 20),
                // There is no replica, and the source releases its log once Kafka has a change.
                "log.flush.interval.messages", "1",
                // Kafka would expire changes that no sink has applied yet. Housekeeping expires the others.
                "log.retention.ms", "-1",
                "offsets.retention.minutes", String.valueOf(Integer.MAX_VALUE / 60),
                "broker.session.timeout.ms", "4000",
                "broker.heartbeat.interval.ms", "500");
    }

    /**
     * Each run is a new Connect cluster that inherits only the offsets. A stored config would start at once, even if the
     * user has since changed its file or left it out.
     */
    static Map<String, String> worker(String group, int port) {
        return Map.ofEntries(
                Map.entry("group.id", group),
                Map.entry("listeners", Worker.listener(port)),
                Map.entry("offset.storage.topic", "connect-offsets"),
                Map.entry("offset.flush.interval.ms", "2000"),
                Map.entry("producer.max.request.size", LARGEST_RECORD),
                Map.entry("producer.buffer.memory", LARGEST_RECORD),
                Map.entry("producer.batch.size", "262144"),
                Map.entry("producer.compression.type", "lz4"),
                Map.entry("producer.metadata.max.idle.ms", "3600000"),
                Map.entry("consumer.max.partition.fetch.bytes", "200000"),
                Map.entry("consumer.metadata.max.age.ms", "1000"),
                Map.entry("consumer.heartbeat.interval.ms", "1000"),
                Map.entry("consumer.session.timeout.ms", "10000"));
    }

    /** A connector's config as the worker gets it: a source refuses records above the limit that it knows of. */
    static Map<String, String> connector(ConnectorFile file, List<ConnectorFile> all) {
        Map<String, String> config = new HashMap<>(file.config());
        config.putIfAbsent(SourceOptions.WORKERS_MAX_REQUEST_SIZE, LARGEST_RECORD);
        if (ConnectorFiles.isSource(file) && mayPack(all)) {
            config.putIfAbsent(RecordFormat.OPTION, Choice.text(RecordFormat.PACKED));
        }
        return config;
    }

    /**
     * Whether only Twinrow's sinks read the records, and nothing is set that speaks of their form. With several partitions,
     * a folder that holds envelopes could not switch safely.
     */
    private static boolean mayPack(List<ConnectorFile> files) {
        return files.stream().anyMatch(ConnectorFiles::isSink)
                && files.stream().allMatch(file -> ConnectorFiles.isSink(file) || ConnectorFiles.isSource(file))
                && files.stream()
                        .map(ConnectorFile::config)
                        .allMatch(config ->
                                RecordFormat.transformThatNeedsRows(config).isEmpty()
                                        && !config.containsKey("value.converter")
                                        && !config.containsKey("errors.deadletterqueue.topic.name")
                                        && config.getOrDefault("topic.creation.default.partitions", "1")
                                                .strip()
                                                .matches("-?1"));
    }

    static String newGroup() {
        return "run-" + System.currentTimeMillis();
    }
}

package io.twinrow.jdbc.rig;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.notice.Notice;
import io.twinrow.common.packed.Pack;
import io.twinrow.common.packed.PackedTable;
import io.twinrow.common.record.FieldNames;
import io.twinrow.common.record.RecordParts;
import io.twinrow.common.record.RecordWriter;
import io.twinrow.common.spool.RowValues;
import io.twinrow.common.table.Layout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Kafka's part in memory: partitions of records, and the offsets that a group has committed. */
public final class Topics {
    private final Map<TopicPartition, List<SinkRecord>> logs = new LinkedHashMap<>();
    private final Map<TopicPartition, Long> beginnings = new HashMap<>();
    private int partitionCount;
    private final Map<TopicPartition, Pack> packs = new LinkedHashMap<>();
    private final Map<List<Object>, PackedTable> tables = new HashMap<>();
    private @Nullable Random packing;
    private int incarnation;

    public Topics(int partitionCount) {
        this.partitionCount = partitionCount;
    }

    /** Without a key, or where transactions must stay whole, a record goes to partition 0. */
    public void send(String topic, Change change) {
        if (packing != null) {
            pack(topic, change, packing);
            return;
        }
        var writer = new RecordWriter(change.provenance().source(), change.layout(), FieldNames.NONE);
        RecordParts parts = writer.write(change);
        boolean pinned = parts.key() == null || change.layout().wholeTransactions();
        int number = pinned ? 0 : Math.floorMod(String.valueOf(parts.key()).hashCode(), partitionCount);
        append(topic, number, parts.key(), parts.value(), parts.headers());
    }

    /** From now on as under {@code record.format=packed}, with records cut and split at random; null for envelopes again. */
    public void pack(@Nullable Random cuts) {
        flush();
        packing = cuts;
    }

    /** Sends what has been packed, as a source's poll does. */
    public void flush() {
        packs.forEach((partition, pack) -> pack.records(packing != null && packing.nextInt(4) == 0 ? 100 : 1 << 20)
                .forEach(piece -> append(partition.topic(), partition.partition(), null, piece, new ConnectHeaders())));
        packs.clear();
    }

    private void pack(String topic, Change change, Random cuts) {
        Layout layout = change.layout();
        Row row = change.after() != null ? change.after() : change.before();
        int number = row == null
                        || layout.wholeTransactions()
                        || layout.key().columns().isEmpty()
                ? 0
                : Math.floorMod(RowValues.hash(0, row.project(layout.keyIndexes())), partitionCount);
        PackedTable table = tables.computeIfAbsent(
                List.of(change.provenance().source(), layout),
                unused -> new PackedTable(change.provenance().source(), layout));
        packs.computeIfAbsent(new TopicPartition(topic, number), unused -> new Pack(partitionCount))
                .add(table, change);
        if (cuts.nextInt(4) == 0) {
            flush();
        }
    }

    public void tell(String topic, Notice notice, SourceId source, Layout layout) {
        flush();
        RecordParts parts = RecordWriter.write(notice, source, layout, FieldNames.NONE);
        append(topic, 0, parts.key(), null, parts.headers());
    }

    /** Deletes the topics, and makes them anew. */
    public void recreate() {
        logs.values().forEach(List::clear);
        incarnation++;
    }

    public void addPartition(String topic) {
        logs.put(new TopicPartition(topic, partitionCount++), new ArrayList<>());
    }

    String id() {
        return "topic-" + incarnation;
    }

    /** Adds any record. Only structs have schemas. */
    public void append(String topic, int partition, @Nullable Object key, @Nullable Object value, Headers headers) {
        IntStream.range(0, partitionCount)
                .forEach(i -> logs.putIfAbsent(new TopicPartition(topic, i), new ArrayList<>()));
        List<SinkRecord> log = log(new TopicPartition(topic, partition));
        log.add(new SinkRecord(
                topic, partition, schemaOf(key), key, schemaOf(value), value, log.size(), null, null, headers));
    }

    private static @Nullable Schema schemaOf(@Nullable Object value) {
        return value instanceof Struct struct ? struct.schema() : null;
    }

    /** Retention removes all that the topics hold. */
    public void expire() {
        logs.keySet().forEach(this::expire);
    }

    public void expire(TopicPartition partition) {
        beginnings.put(partition, (long) log(partition).size());
    }

    public Set<TopicPartition> partitions() {
        return logs.keySet();
    }

    int partitionCount() {
        return partitionCount;
    }

    long beginning(TopicPartition partition) {
        return beginnings.getOrDefault(partition, 0L);
    }

    List<SinkRecord> log(TopicPartition partition) {
        return requireNonNull(logs.get(partition));
    }
}

package io.twinrow.jdbc.intake;

import io.twinrow.common.ReplicationException;
import io.twinrow.jdbc.dialect.SharedTarget;
import io.twinrow.jdbc.progress.OwnTable;
import io.twinrow.jdbc.progress.ProgressStore;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Makes sure that each partition is read from where the target left off, with no record missed. The target's offset
 * counts, not Kafka's: the target may have been restored, and Kafka may have expired records.
 */
public final class Continuity {
    private final String sink;
    private final Partitions partitions;
    private final SharedTarget target;
    private final SafeOffsets safe;
    private final Map<TopicPartition, Cursor> cursors = new HashMap<>();

    /** Partitions whose records in this put are to be ignored, since they will be read again. */
    private final Set<TopicPartition> rewinding = new HashSet<>();

    private static final class Cursor {
        long next;
        long stored;

        Cursor(long next, long stored) {
            this.next = next;
            this.stored = stored;
        }
    }

    public Continuity(String sink, Partitions partitions, SharedTarget target, SafeOffsets safe) {
        this.sink = sink;
        this.partitions = partitions;
        this.target = target;
        this.safe = safe;
    }

    public void startPut() {
        rewinding.clear();
    }

    /** Whether the record follows on from what has been read. */
    boolean admit(TopicPartition partition, long offset, boolean ours) throws SQLException {
        Cursor cursor = cursors.get(partition);
        if (cursor == null) {
            cursor = start(partition, offset, store().offset(partition), ours);
        }
        if (rewinding.contains(partition)) {
            return false;
        }
        skipTo(partition, cursor, offset);
        cursor.next = offset + 1;
        return true;
    }

    /** Moves past what never reaches the task, such as dropped records, or their expiry would look like a loss. */
    public void catchUp() throws SQLException {
        for (TopicPartition partition : partitions.assigned()) {
            OptionalLong position = partitions.position(partition);
            if (position.isEmpty() || rewinding.contains(partition)) {
                continue;
            }
            Cursor cursor = cursors.get(partition);
            if (cursor != null) {
                skipTo(partition, cursor, position.getAsLong());
            } else {
                OptionalLong stored = store().offset(partition);
                if (stored.isPresent()) {
                    start(partition, position.getAsLong(), stored, true);
                }
            }
        }
    }

    /** The offsets that the next commit makes safe, and stores. */
    public Map<TopicPartition, Long> advance(Backlog backlog) {
        Map<TopicPartition, Long> advanced = new HashMap<>();
        cursors.forEach((partition, cursor) -> {
            long done = backlog.firstOffset(partition).orElse(cursor.next);
            if (done != cursor.stored) {
                advanced.put(partition, done);
                cursor.stored = done;
            }
        });
        return advanced;
    }

    private Cursor start(TopicPartition partition, long offset, OptionalLong stored, boolean ours) throws SQLException {
        // Other producers' topics are read from wherever the consumer group says.
        long expected = stored.orElse(ours ? 0 : offset);
        var cursor = new Cursor(Math.min(offset, expected), stored.orElse(-1));
        if (offset > expected) {
            requireUnexpired(partition, expected);
            rewinding.add(partition);
            safe.set(Map.of(partition, expected));
            partitions.seek(Map.of(partition, expected));
        } else if (offset < expected && !ours && partitions.end(partition) < expected) {
            throw new ReplicationException(
                    "Partition " + partition,
                    "it ends before offset " + expected + ", which the target has reached, so the topic was made anew",
                    "delete the topic's rows in " + store().nameOf(OwnTable.SINK_PROGRESS) + ", "
                            + store().nameOf(OwnTable.SINK_TABLE) + " and " + store().nameOf(OwnTable.SINK_OFFSET)
                            + ", and restart the task");
        }
        cursors.put(partition, cursor);
        return cursor;
    }

    private ProgressStore store() throws SQLException {
        return target.get().progress();
    }

    private void skipTo(TopicPartition partition, Cursor cursor, long offset) {
        if (offset > cursor.next) {
            requireUnexpired(partition, cursor.next);
            cursor.next = offset;
        }
    }

    private void requireUnexpired(TopicPartition partition, long expected) {
        long beginning = partitions.beginning(partition);
        if (beginning > expected) {
            throw new ReplicationException(
                    "Partition " + partition,
                    "records " + expected + " to " + (beginning - 1)
                            + " have aged out of the topic before the sink read them",
                    "recopy the topic's tables (./twinrow recopy). Then stop the sink, send PATCH /connectors/" + sink
                            + "/offsets with {\"offsets\":[{\"partition\":{\"kafka_topic\":\"" + partition.topic()
                            + "\",\"kafka_partition\":" + partition.partition() + "},\"offset\":{\"kafka_offset\":"
                            + beginning + "}}]}, and resume it");
        }
    }
}

package io.twinrow.jdbc.intake;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.SourceId;
import io.twinrow.jdbc.hold.TableTrouble;
import io.twinrow.jdbc.kafka.Partitions;
import io.twinrow.jdbc.kafka.SafeOffsets;
import io.twinrow.jdbc.progress.OwnTable;
import io.twinrow.jdbc.progress.Place;
import io.twinrow.jdbc.progress.ProgressStore;
import io.twinrow.jdbc.target.SharedTarget;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that each partition is read from where the target left off, with no record missed. The target's offset
 * counts, not Kafka's: the target may have been restored, and Kafka may have expired records.
 */
public final class Continuity {
    private final String sink;
    private final Partitions partitions;
    private final SharedTarget target;
    private final SafeOffsets safe;
    private final TopicGrowth growth;
    private final Map<TopicPartition, Cursor> cursors = new HashMap<>();

    /** Partitions whose records in this put are to be ignored, since they will be read again. */
    private final Set<TopicPartition> rewinding = new HashSet<>();

    /** The partitions whose topics have been recognised in this put. */
    private final Set<TopicPartition> recognised = new HashSet<>();

    /** Where the consumer stood in partitions of which the target knew nothing. There may be thousands. */
    private final Map<TopicPartition, Long> unwritten = new HashMap<>();

    private final Set<TopicPartition> unexpired = new HashSet<>();

    private static final class Cursor {
        long next;
        Place stored;

        /** The topic in which the offsets count. */
        @Nullable
        String topicId;

        /** Whether it began short of the stored place. That is then not yet known to be safe, even if it stays the same. */
        boolean rereads;

        Cursor(long next, Place stored) {
            rereads = next < stored.next();
            this.next = next;
            this.stored = stored;
            topicId = stored.topicId();
        }

        boolean isStored() {
            return !rereads && next == stored.next() && Objects.equals(topicId, stored.topicId());
        }
    }

    public Continuity(String sink, Partitions partitions, SharedTarget target, SafeOffsets safe) {
        this.sink = sink;
        this.partitions = partitions;
        this.target = target;
        this.safe = safe;
        growth = new TopicGrowth(partitions, target);
    }

    void startPut() {
        rewinding.clear();
        recognised.clear();
        unexpired.clear();
    }

    /** Whether reading the partition needs nothing more from the target. */
    public boolean knows(TopicPartition partition) {
        return cursors.containsKey(partition);
    }

    /** Whether the record follows on from what has been read. */
    boolean admit(TopicPartition partition, long offset, boolean ours) throws SQLException {
        try {
            return followsOn(partition, offset, ours);
        } catch (ReplicationException e) {
            throw broken(partition, offset, e);
        }
    }

    /** In a topic made anew, the consumer may be short of the stored offset, which must not make the hold look passed. */
    private TableTrouble broken(TopicPartition partition, long position, ReplicationException failure)
            throws SQLException {
        long stored = store().place(partition).map(Place::next).orElse(0L);
        safe.set(Map.of(partition, Math.min(safe.of(partition).orElse(stored), position)));
        return new TableTrouble(TableTrouble.Kind.FAULT, partition, Math.max(stored, position), null, failure);
    }

    private boolean followsOn(TopicPartition partition, long offset, boolean ours) throws SQLException {
        Cursor cursor = cursors.get(partition);
        if (cursor == null) {
            cursor = start(partition, offset, store().place(partition), ours);
        }
        if (rewinding.contains(partition)) {
            return false;
        }
        if (recognised.add(partition)) {
            requireSameTopic(partition, cursor);
        }
        skipTo(partition, cursor, offset);
        cursor.next = offset + 1;
        return true;
    }

    /**
     * Moves past what never reaches the task, such as dropped records, or their expiry would look like a loss.
     *
     * @param unread the partitions with records that have arrived and have not been admitted
     */
    public void catchUp(Set<TopicPartition> unread) throws SQLException {
        for (TopicPartition partition : partitions.assigned()) {
            OptionalLong position = partitions.position(partition);
            if (position.isEmpty() || rewinding.contains(partition) || unread.contains(partition)) {
                continue;
            }
            Cursor cursor = cursors.get(partition);
            if (cursor == null && Objects.equals(unwritten.get(partition), position.getAsLong())) {
                continue;
            }
            Optional<Place> stored = cursor == null ? store().place(partition) : Optional.of(cursor.stored);
            try {
                if (cursor != null) {
                    requireSameTopic(partition, cursor);
                    skipTo(partition, cursor, position.getAsLong());
                } else if (stored.isPresent()) {
                    start(partition, position.getAsLong(), stored, true);
                } else {
                    unwritten.put(partition, position.getAsLong());
                }
            } catch (ReplicationException e) {
                throw broken(partition, position.getAsLong(), e);
            }
        }
    }

    /** The places that the next commit makes safe, and stores. */
    public Map<TopicPartition, Place> advance(ToLongFunction<TopicPartition> firstPending) {
        Map<TopicPartition, Place> advanced = new HashMap<>();
        cursors.forEach((partition, cursor) -> {
            if (cursor.isStored()) {
                return;
            }
            var done = new Place(Math.min(cursor.next, firstPending.applyAsLong(partition)), cursor.topicId);
            if (cursor.rereads || !done.equals(cursor.stored)) {
                cursor.rereads = false;
                advanced.put(partition, done);
                cursor.stored = done;
            }
        });
        return advanced;
    }

    private Cursor start(TopicPartition partition, long offset, Optional<Place> stored, boolean ours)
            throws SQLException {
        // Other producers' topics are read from wherever the consumer group says.
        long expected = stored.map(Place::next).orElse(ours ? 0 : offset);
        var cursor = new Cursor(Math.min(offset, expected), stored.orElse(new Place(-1, null)));
        requireSameTopic(partition, cursor);
        if (offset > expected) {
            requireUnexpired(partition, expected);
            rewinding.add(partition);
            safe.set(Map.of(partition, expected));
            partitions.seek(Map.of(partition, expected));
        } else if (offset < expected && !ours && partitions.end(partition) < expected) {
            throw madeAnew(partition);
        }
        cursors.put(partition, cursor);
        return cursor;
    }

    private ProgressStore store() throws SQLException {
        return target.get().progress();
    }

    private void skipTo(TopicPartition partition, Cursor cursor, long offset) {
        if (offset > cursor.next) {
            // The put's records had all been fetched by then, so one answer covers all the gaps among them.
            if (unexpired.add(partition)) {
                requireUnexpired(partition, cursor.next);
            }
            cursor.next = offset;
        }
    }

    private void requireUnexpired(TopicPartition partition, long expected) {
        long beginning = partitions.beginning(partition);
        if (beginning > expected) {
            throw agedOut(sink, partition, expected, beginning);
        }
    }

    static ReplicationException agedOut(String sink, TopicPartition partition, long expected, long beginning) {
        return new ReplicationException(
                "Partition " + partition,
                "records " + expected + " to " + (beginning - 1)
                        + " have aged out of the topic before the sink read them",
                recopyFrom(sink, partition, beginning));
    }

    private void requireSameTopic(TopicPartition partition, Cursor cursor) throws SQLException {
        String id = partitions.idOf(partition.topic()).orElse(cursor.topicId);
        if (cursor.topicId != null && !cursor.topicId.equals(id)) {
            throw madeAnew(partition);
        }
        cursor.topicId = id;
        if (!growth.isHarmless(partition.topic(), cursor.stored.next() >= 0)) {
            throw new ReplicationException(
                    "Partition " + partition,
                    "its topic got more partitions before the sink had caught up, so a row's changes may have passed each other",
                    recopyFrom(sink, partition, Math.max(0, cursor.stored.next())));
        }
    }

    /** Other producers' changes are known by their offsets, which start again. */
    private ReplicationException madeAnew(TopicPartition partition) throws SQLException {
        boolean foreign =
                store().twinsIn(partition.topic()).stream().anyMatch(twin -> SourceId.isForeign(twin.source()));
        return new ReplicationException(
                "Partition " + partition,
                "its topic was deleted and made anew, perhaps with records that the sink had not read",
                foreign
                        ? "delete the topic's rows in " + store().nameOf(OwnTable.SINK_PROGRESS) + ", "
                                + store().nameOf(OwnTable.SINK_TABLE) + " and " + store().nameOf(OwnTable.SINK_OFFSET)
                                + ", and restart the task"
                        : recopyFrom(sink, partition, 0));
    }

    private static String recopyFrom(String sink, TopicPartition partition, long offset) {
        return "recopy the topic's tables (./twinrow recopy). Then stop the sink, send PATCH /connectors/" + sink
                + "/offsets with {\"offsets\":[{\"partition\":{\"kafka_topic\":\"" + partition.topic()
                + "\",\"kafka_partition\":"
                + partition.partition() + "},\"offset\":{\"kafka_offset\":" + offset + "}}]}, and resume it";
    }
}

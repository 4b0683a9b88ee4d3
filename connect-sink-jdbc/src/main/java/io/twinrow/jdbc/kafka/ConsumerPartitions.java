package io.twinrow.jdbc.kafka;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.ReplicationException;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * The partitions of a task in a real worker. Connect's API does not say where a partition begins or which topic
 * it belongs to, and its consumer jumps over lost records without a word, so this asks the worker's own consumer.
 */
public final class ConsumerPartitions implements Partitions {
    private static final Duration BRIEFLY = Duration.ofSeconds(1);

    /** Even a poll that finds nothing visits every topic, so with thousands there must be fewer polls. */
    private static final int TOPICS_PER_MILLISECOND = 200;

    private final SinkTaskContext context;
    private final Consumer<?, ?> consumer;
    private final Metadata metadata;
    private final Set<TopicPartition> paused = new HashSet<>();

    public ConsumerPartitions(SinkTaskContext context) {
        this.context = context;
        try {
            consumer = (Consumer<?, ?>) field(context, "consumer");
            metadata = (Metadata) field(field(consumer, "delegate"), "metadata");
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw new ReplicationException(
                    "This Connect runtime",
                    "it does not let the sink see whether records have expired or were deleted unread",
                    "use a worker of Apache Kafka 3.7 to 4.4, or of a distribution built on it",
                    e);
        }
    }

    @Override
    public Set<TopicPartition> assigned() {
        return context.assignment();
    }

    @Override
    public void seek(Map<TopicPartition, Long> offsets) {
        context.offset(offsets);
    }

    @Override
    public void pauseOnly(Set<TopicPartition> partitions) {
        if (paused.isEmpty() && partitions.isEmpty()) {
            return;
        }
        Set<TopicPartition> assigned = assigned();
        context.resume(paused.stream()
                .filter(p -> assigned.contains(p) && !partitions.contains(p))
                .toArray(TopicPartition[]::new));
        context.pause(partitions.toArray(TopicPartition[]::new));
        // In the middle of a rebalance nothing can be resumed, and Connect pauses again what it then hands back.
        paused.removeAll(assigned);
        paused.addAll(partitions);
    }

    @Override
    public void wakeIn(Duration time) {
        context.timeout(time.toMillis() + metadata.topicIds().size() / TOPICS_PER_MILLISECOND);
    }

    @Override
    public long beginning(TopicPartition partition) {
        return requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
    }

    @Override
    public long end(TopicPartition partition) {
        return requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    }

    @Override
    public OptionalLong position(TopicPartition partition) {
        try {
            return OptionalLong.of(consumer.position(partition, Duration.ZERO));
        } catch (TimeoutException notKnownYet) {
            return OptionalLong.empty();
        }
    }

    @Override
    public int countOf(String topic) {
        return consumer.partitionsFor(topic).size();
    }

    @Override
    public Optional<String> idOf(String topic) {
        return Optional.ofNullable(metadata.topicIds().get(topic)).map(Uuid::toString);
    }

    /** Of all that are assigned. A broker is asked only about those that are not being fetched, since that takes a while. */
    public Map<TopicPartition, Long> ends() {
        Map<TopicPartition, Long> ends = new HashMap<>();
        Set<TopicPartition> unfetched = new HashSet<>(consumer.paused());
        for (TopicPartition partition : assigned()) {
            OptionalLong lag = unfetched.contains(partition) ? OptionalLong.empty() : consumer.currentLag(partition);
            if (lag.isPresent()) {
                ends.put(partition, awaitPosition(partition) + lag.getAsLong());
            } else {
                unfetched.add(partition);
            }
        }
        if (!unfetched.isEmpty()) {
            ends.putAll(consumer.endOffsets(unfetched, BRIEFLY));
        }
        return ends;
    }

    public long awaitPosition(TopicPartition partition) {
        return consumer.position(partition, BRIEFLY);
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}

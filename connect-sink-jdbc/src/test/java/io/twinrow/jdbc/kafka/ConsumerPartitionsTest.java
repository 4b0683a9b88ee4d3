package io.twinrow.jdbc.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.internals.ClusterResourceListeners;
import org.apache.kafka.common.utils.LogContext;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsumerPartitionsTest {
    private static final TopicPartition HELD = new TopicPartition("held", 0);

    @Test
    void aPauseEndsThoughItWasLiftedInTheMiddleOfARebalance() {
        var worker = new Worker();
        var partitions = new ConsumerPartitions(worker);
        worker.assigned.add(HELD);
        partitions.pauseOnly(Set.of(HELD));
        assertThat(worker.paused).containsExactly(HELD);

        worker.assigned.clear();
        partitions.pauseOnly(Set.of());
        worker.assigned.add(HELD);
        partitions.pauseOnly(Set.of());

        assertThat(worker.paused).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1, 5", "199, 5", "10000, 55"})
    void pollsAreFewerWithThousandsOfTopics(int topics, long timeoutMs) {
        var worker = new Worker();
        IntStream.range(0, topics).forEach(n -> worker.consumer.topics.put("t" + n, Uuid.randomUuid()));

        new ConsumerPartitions(worker).wakeIn(Duration.ofMillis(5));

        assertThat(worker.timeoutMs).isEqualTo(timeoutMs);
    }

    /** Like Connect, it remembers the pause of a partition that is revoked and handed back. */
    static final class Worker implements SinkTaskContext {
        final Set<TopicPartition> assigned = new HashSet<>();
        final Set<TopicPartition> paused = new HashSet<>();
        final Client consumer = new Client();
        long timeoutMs;

        @Override
        public Set<TopicPartition> assignment() {
            return Set.copyOf(assigned);
        }

        @Override
        public void pause(TopicPartition... partitions) {
            paused.addAll(List.of(partitions));
        }

        @Override
        public void resume(TopicPartition... partitions) {
            assertThat(assigned.containsAll(List.of(partitions))).isTrue();
            paused.removeAll(List.of(partitions));
        }

        @Override
        public Map<String, String> configs() {
            return Map.of();
        }

        @Override
        public void offset(Map<TopicPartition, Long> offsets) {}

        @Override
        public void offset(TopicPartition partition, long offset) {}

        @Override
        public void timeout(long timeoutMs) {
            this.timeoutMs = timeoutMs;
        }

        @Override
        public void requestCommit() {}
    }

    /** It has the fields that are looked for in a real consumer. */
    static final class Client extends MockConsumer<Object, Object> {
        final Object delegate = this;
        final Map<String, Uuid> topics = new HashMap<>();
        final Metadata metadata = new Metadata(0, 0, 0, new LogContext(), new ClusterResourceListeners()) {
            @Override
            public Map<String, Uuid> topicIds() {
                return topics;
            }
        };

        Client() {
            super(OffsetResetStrategy.EARLIEST);
        }
    }
}

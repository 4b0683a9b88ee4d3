package io.twinrow.jdbc.intake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.jdbc.kafka.Partitions;
import io.twinrow.jdbc.kafka.SafeOffsets;
import io.twinrow.jdbc.progress.ProgressStore;
import io.twinrow.jdbc.target.SharedTarget;
import io.twinrow.jdbc.target.Target;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ContinuityTest {
    private static final TopicPartition PARTITION = new TopicPartition("t", 0);

    private long beginning;
    private int questions;

    private final Partitions broker =
            answering(Partitions.class, Map.of("countOf", () -> 0, "idOf", Optional::empty, "beginning", () -> {
                questions++;
                return beginning;
            }));
    private final Target target = answering(
            Target.class, Map.of("progress", () -> answering(ProgressStore.class, Map.of("place", Optional::empty))));
    private final Continuity continuity =
            new Continuity("sink", broker, new SharedTarget(target, Runnable::run), new SafeOffsets());

    /** Kafka's transactions leave a gap after each commit. */
    @Test
    void theBrokerIsAskedOnceForAllTheGapsOfAPut() throws SQLException {
        for (long offset = 0; offset < 1000; offset += 2) {
            assertThat(continuity.admit(PARTITION, offset, true)).isTrue();
        }
        assertThat(questions).isEqualTo(1);

        beginning = 2000;
        continuity.startPut();

        assertThatThrownBy(() -> continuity.admit(PARTITION, 2000, true))
                .hasMessageContaining("999 to 1999 have aged out");
    }

    private static <T> T answering(Class<T> type, Map<String, Supplier<?>> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) -> answers.get(method.getName()).get()));
    }
}

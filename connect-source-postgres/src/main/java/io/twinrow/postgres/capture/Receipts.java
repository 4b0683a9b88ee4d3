package io.twinrow.postgres.capture;

import io.twinrow.common.Pairs;
import io.twinrow.common.lifecycle.SourceOffset;
import io.twinrow.postgres.pgoutput.Message;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.server.Slot;
import io.twinrow.postgres.state.Checkpoint;
import io.twinrow.postgres.state.Place;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A frozen task that wakes up stores its old offset over its successor's, and the slot has passed that. So the log gets a
 * receipt for each offset before the slot moves to it, from which a later task can go on.
 */
final class Receipts {
    private static final Logger LOG = LoggerFactory.getLogger(Receipts.class);
    private static final String PREFIX = "twinrow.receipt";
    private static final String SLOT = "slot";
    private static final Duration READER_EXIT = Duration.ofSeconds(2);

    /** Receipts add at most 4 kB a second to the log, however many tables there are. */
    private static final Duration PER_CHARACTER = Duration.ofNanos(250_000);

    private Receipts() {}

    /** Writes the whole offset, and returns how long to wait before the next. */
    static Duration write(Session session, PostgresSourceConfig config, Map<String, ?> stored) throws SQLException {
        Map<String, String> fields = new TreeMap<>();
        stored.forEach((name, value) -> fields.put(name, String.valueOf(value)));
        fields.put(SLOT, config.slotName());
        String text = Pairs.format(fields);
        session.say(PREFIX, text);
        return PER_CHARACTER.multipliedBy(text.length());
    }

    /** Where to start. If the slot is ahead for any other reason, {@link Continuity} will say so. */
    static Checkpoint overtaking(Checkpoint start, PostgresSourceConfig config) throws SQLException {
        try (Session session = Session.open(config)) {
            Slot slot = Slot.find(session, config.slotName()).orElse(null);
            if (slot == null
                    || !slot.usable()
                    || slot.invalidation() != null
                    || slot.confirmed() <= start.place().lsn()) {
                return start;
            }
            for (Map<String, String> receipt : read(session, config, slot)) {
                Place place = Place.parse(receipt);
                if (place.lsn() == slot.confirmed() && place.continues(start.place())) {
                    LOG.warn(
                            "A stale task has stored an old offset. The source goes on from the last one that released the log");
                    return Checkpoint.parse(receipt);
                }
            }
            return start;
        }
    }

    private static List<Map<String, String>> read(Session session, PostgresSourceConfig config, Slot slot)
            throws SQLException {
        try {
            return Slot.whenFree(READER_EXIT, () -> Slot.peek(session, config, 'M', slot.currentLsn())).stream()
                    .map(Message.Logical.class::cast)
                    .filter(message -> message.prefix().equals(PREFIX))
                    .map(message -> Pairs.parse(message.content()))
                    .filter(receipt -> config.slotName().equals(receipt.get(SLOT)) && SourceOffset.isCurrent(receipt))
                    .toList();
        } catch (SQLException e) {
            if (!Slot.IN_USE.equals(e.getSQLState())) {
                throw e;
            }
            return List.of();
        }
    }
}

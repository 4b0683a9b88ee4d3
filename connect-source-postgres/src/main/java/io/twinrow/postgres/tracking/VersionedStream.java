package io.twinrow.postgres.tracking;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.record.HeaderNames;
import io.twinrow.common.spool.ByteQueue;
import io.twinrow.common.version.RowVersion;
import io.twinrow.common.version.VersionKey;
import io.twinrow.postgres.pgoutput.Decoder;
import io.twinrow.postgres.pgoutput.Message;
import io.twinrow.postgres.server.SlotStream;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The slot's messages, with the versions of their changes. A statement's stamps follow its rows in the log, so finding
 * one means reading ahead. Every message still comes out of {@link #next}, in order, so positions are the same with
 * tracking and without.
 *
 * <p>Invariant: a local transaction stamps a key once for each change of it, in order, so a change takes the first
 * stamp of its key that follows it and that no other change has taken. A sink stamps a key once after all the changes
 * of a batch, so those share the stamp.
 */
public final class VersionedStream implements AutoCloseable {
    /** The transaction has committed, so the server has nothing to wait for. */
    private static final Duration SILENCE = Duration.ofSeconds(60);

    private final SlotStream stream;
    private final Tracking tracking;
    private final ByteQueue spool = new ByteQueue();
    private final Map<Stamped, Deque<RowVersion>> stampsAhead = new HashMap<>();
    private boolean commitAhead;

    private record Stamped(int table, String key) {}

    private record Stamp(Stamped row, RowVersion version) {}

    public VersionedStream(SlotStream stream, Tracking tracking) {
        this.stream = stream;
        this.tracking = tracking;
    }

    /** The next message, if one arrives within about a millisecond. */
    public @Nullable Message next() throws SQLException {
        ByteBuffer spooled = spool.poll();
        if (spooled == null) {
            return stream.next();
        }
        Message message = Decoder.decode(spooled);
        commitAhead &= !(message instanceof Message.Commit);
        Stamp passed = stampsAhead.isEmpty() ? null : stampIn(message);
        if (passed != null && passed.version().equals(peek(passed.row()))) {
            drop(passed.row());
        }
        return message;
    }

    /**
     * Adds its versions to the change that {@link #next} gave last. One that no trigger has stamped gets none.
     *
     * @param replicated whether a sink wrote it
     */
    public Change versioned(Change change, long tableOid, boolean replicated) throws SQLException {
        Integer table = tracking.idOf(tableOid);
        if (table == null) {
            return change;
        }
        int[] key = change.layout().keyIndexes();
        Row before = change.before();
        Row after = change.after();
        String oldKey = before == null ? null : VersionKey.of(before, key);
        String lastKey = after == null
                ? Objects.requireNonNullElse(oldKey, VersionKey.TRUNCATED)
                : VersionKey.of(before == null ? after : after.filledFrom(before), key);
        Provenance provenance = change.provenance();
        if (oldKey != null && !oldKey.equals(lastKey)) {
            provenance = with(provenance, HeaderNames.OLD_KEY_VERSION, take(new Stamped(table, oldKey), replicated));
        }
        return change.with(with(provenance, HeaderNames.VERSION, take(new Stamped(table, lastKey), replicated)));
    }

    @Override
    public void close() {
        spool.close();
    }

    private static Provenance with(Provenance provenance, String header, @Nullable RowVersion version) {
        return version == null ? provenance : provenance.withExtra(header, version.text());
    }

    private @Nullable RowVersion take(Stamped row, boolean shared) throws SQLException {
        while (!stampsAhead.containsKey(row) && !commitAhead) {
            readAhead();
        }
        RowVersion version = peek(row);
        if (version != null && !shared) {
            drop(row);
        }
        return version;
    }

    private void readAhead() throws SQLException {
        long deadline = System.nanoTime() + SILENCE.toNanos();
        ByteBuffer bytes = stream.nextBytes();
        for (; bytes == null; bytes = stream.nextBytes()) {
            if (System.nanoTime() - deadline > 0) {
                throw new SQLException("The replication stream has ended within a transaction", "08006");
            }
        }
        Message message = Decoder.decode(bytes.duplicate());
        spool.add(bytes);
        commitAhead = message instanceof Message.Commit;
        Stamp stamp = stampIn(message);
        if (stamp != null) {
            stampsAhead
                    .computeIfAbsent(stamp.row(), unused -> new ArrayDeque<>(1))
                    .add(stamp.version());
        }
    }

    private @Nullable RowVersion peek(Stamped row) {
        Deque<RowVersion> versions = stampsAhead.get(row);
        return versions == null ? null : versions.peek();
    }

    private void drop(Stamped row) {
        stampsAhead.computeIfPresent(row, (unused, versions) -> {
            versions.remove();
            return versions.isEmpty() ? null : versions;
        });
    }

    private @Nullable Stamp stampIn(Message message) {
        Row row = message instanceof Message.RowChange change && change.oid() == tracking.versionsOid()
                ? change.after()
                : null;
        return row == null
                ? null
                : new Stamp(
                        new Stamped(Integer.parseInt(value(row, 0)), value(row, 1)),
                        new RowVersion(Long.parseLong(value(row, 2)), value(row, 3)));
    }

    private static String value(Row row, int column) {
        return requireNonNull(row.get(column));
    }
}

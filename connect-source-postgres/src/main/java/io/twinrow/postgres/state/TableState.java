package io.twinrow.postgres.state;

import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.Epoch.Cause;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Shape;
import java.util.Optional;

/**
 * Where one table stands.
 *
 * @param from its changes that committed before this position are dealt with, or covered by its copy
 * @param revision the journal's serial when the state was last written there
 * @param token the last of {@code recopy.requests} that was taken up
 * @param topic its own topic, or nothing if it has only shared one
 */
public record TableState(
        TableId id,
        Phase phase,
        Shape shape,
        Epoch epoch,
        long from,
        long revision,
        String token,
        String topic,
        long rowsCopied) {

    /** Stored by name. */
    public enum Phase {
        /** Nothing of it was sent yet. */
        AWAITING_COPY,
        /** Its first copy began. Until a copy ends, its deletes are sent: a target that merges needs them. */
        COPY_BEGUN,
        /** It is to be copied again, or that copy began. */
        AWAITING_RECOPY,
        STREAMING,
        /** The rows that a new partition took before it was published are being sent. */
        PARTITION_BEGUN,
        /** An ALTER rewrote its values, of which no evidence outlasts the task. */
        REWRITTEN,
        /** A partition was seen to be unlogged, so changes are missing even once it is logged again. */
        UNLOGGED,
        /** No longer captured. It is remembered because sinks remember its epoch. */
        RETIRED;

        /** The cause of the copy that this phase waits for, if any. */
        public Optional<Cause> nextCopy() {
            return switch (this) {
                case AWAITING_COPY -> Optional.of(Cause.FIRST_COPY);
                case COPY_BEGUN -> Optional.of(Cause.RETRY);
                case AWAITING_RECOPY -> Optional.of(Cause.RECOPY);
                case STREAMING, PARTITION_BEGUN, REWRITTEN, UNLOGGED, RETIRED -> Optional.empty();
            };
        }
    }

    public TableState in(Phase other) {
        return new TableState(id, other, shape, epoch, from, revision, token, topic, rowsCopied);
    }

    public TableState with(Shape other) {
        return new TableState(id, phase, other, epoch, from, revision, token, topic, rowsCopied);
    }

    public TableState with(Epoch other) {
        return new TableState(id, phase, shape, other, from, revision, token, topic, rowsCopied);
    }

    public TableState startingAt(long lsn) {
        return new TableState(id, phase, shape, epoch, Math.max(from, lsn), revision, token, topic, rowsCopied);
    }

    public TableState withRowsCopied(long rows) {
        return new TableState(id, phase, shape, epoch, from, revision, token, topic, rows);
    }

    public TableState revised(long serial) {
        return new TableState(id, phase, shape, epoch, from, serial, token, topic, rowsCopied);
    }
}

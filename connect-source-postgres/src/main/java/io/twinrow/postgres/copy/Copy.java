package io.twinrow.postgres.copy;

import io.twinrow.common.change.Change;
import io.twinrow.common.lifecycle.CopyProgress;
import io.twinrow.common.source.Outbox;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;

/** One table's copy, between the journal's entries for its beginning and its end. */
interface Copy {
    /** How long to wait before reading again, after the table was found locked or altered. */
    Duration PAUSE = Duration.ofMillis(200);

    /** The most that a {@link Stance#POISED} copy holds, by {@link Extract#weight}. */
    long LIGHT = 512 << 10;

    /** In the order of their claims on the outbox. */
    enum Stance {
        /** Its end is in the journal. */
        ENDED,
        READING,
        /** It has read its last rows, which are few, and holds nothing else: no reader and no changes. Its next step may send them. */
        POISED,
        /** It waits until Kafka has all that was emitted, so the stream must wait too. */
        SETTLING,
        /** Nothing else may be emitted until its next step. */
        SENDING;

        boolean holdsStream() {
            return this == SETTLING || this == SENDING;
        }
    }

    /**
     * Hears of a change of the table, as the stream brings it.
     *
     * @param sent false for one that is skipped as an echo
     * @return whether the copy keeps it, to send it later
     */
    boolean takes(Change change, long leaf, long xid, boolean sent);

    /** The stream has brought something that the copy cannot allow for, or is about to bring changes again. */
    void unsettle();

    /**
     * Does the next piece of work, at most until the outbox is full. Call it between transactions.
     *
     * @param streamed transactions whose changes are dealt with, but which queries may not see yet
     * @param leisurely whether the stream should have its turn first
     */
    void step(Line line, Collection<Long> streamed, boolean leisurely) throws SQLException;

    Stance stance();

    /** With the rows that are not in the journal yet. */
    CopyProgress progress();

    void close();

    /** Whether Kafka has all that was emitted. It waits a moment for that, unless the outbox must first be taken. */
    static boolean isSettled(Outbox outbox) {
        if (outbox.isEmpty() && !outbox.isSettled()) {
            outbox.awaitAcknowledgements();
        }
        return outbox.isSettled();
    }
}

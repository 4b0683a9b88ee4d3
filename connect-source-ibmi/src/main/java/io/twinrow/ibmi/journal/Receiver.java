package io.twinrow.ibmi.journal;

import io.twinrow.ibmi.host.HostText;
import io.twinrow.ibmi.host.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * One link of a journal's chain.
 *
 * @param attachedAt tells it from a later receiver of the same name
 * @param partial whether it may lack its last entries: it was restored from a save taken while it was attached, or it
 *     is detached and has no successor
 * @param last counts hidden and cached entries, which a reader does not see
 * @param pending whether it holds entries of a commit cycle that is still open
 */
public record Receiver(
        ObjectName name,
        String attachedAt,
        long first,
        long last,
        boolean pending,
        boolean partial,
        @Nullable ObjectName previous,
        @Nullable ObjectName next) {
    static final int LENGTH = 512;
    private static final String ATTACHED = "1";
    private static final String PARTIAL = "5";

    /** Reads format RRCV0100. */
    static Receiver parse(byte[] bytes, HostText text) {
        String status = text.text(bytes, 88, 1);
        ObjectName next = link(text.object(bytes, 332));
        return new Receiver(
                text.object(bytes, 8),
                text.text(bytes, 95, 13),
                EntryBuffer.sequence(bytes, 412, text),
                EntryBuffer.sequence(bytes, 432, text),
                text.text(bytes, 184, 1).equals("1"),
                status.equals(PARTIAL) || (next == null && !status.equals(ATTACHED)),
                link(text.object(bytes, 292)),
                next);
    }

    boolean holds(long sequence) {
        return Long.compareUnsigned(first, sequence) <= 0 && Long.compareUnsigned(sequence, last) <= 0;
    }

    private static @Nullable ObjectName link(ObjectName name) {
        return name.name().isEmpty() || name.name().equals("*NONE") ? null : name;
    }
}

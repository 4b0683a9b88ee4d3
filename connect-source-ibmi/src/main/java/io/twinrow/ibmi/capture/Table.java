package io.twinrow.ibmi.capture;

import io.twinrow.common.lifecycle.Phase;
import io.twinrow.common.lifecycle.TableProgress;
import io.twinrow.common.position.LogPoint;
import io.twinrow.common.table.TableFault;
import io.twinrow.common.table.TableId;
import io.twinrow.ibmi.catalog.CapturedMember;
import io.twinrow.ibmi.host.ObjectName;
import io.twinrow.ibmi.journal.JournalPoint;
import io.twinrow.ibmi.progress.Offset;
import org.jspecify.annotations.Nullable;

/**
 * A member that is selected and exists, while the source runs.
 *
 * <p>Invariant: in a copy, the records sent describe the committed rows up to an RRN, the watermark, as of the last
 * journal entry read. A change at or below it is sent; one above it is left for its range to find. Only in a resumed
 * copy may the target have rows above it, which an earlier task sent after its last offset, so there
 * such a change is sent too, as a loose one.
 */
final class Table {
    private final int number;
    private CapturedMember captured;
    private int[] key;
    private @Nullable TableFault obstacle;
    private TableProgress progress;
    private long generation;
    private long watermark;
    private boolean resumed;

    Table(int number, CapturedMember captured, TableProgress progress) {
        this.number = number;
        this.captured = captured;
        this.progress = progress;
        key = keyOf(captured);
        show(progress);
    }

    static long generationOf(TableProgress table) {
        return numberIn(table.own(Offset.GENERATION));
    }

    static long numberIn(String text) {
        return text.isEmpty() ? 0 : Long.parseLong(text);
    }

    /** For {@link Tables} alone, whenever the progress changes. */
    void show(TableProgress next) {
        progress = next;
        generation = generationOf(next);
        watermark = numberIn(next.copy().watermark());
        resumed &= next.phase() == Phase.COPYING;
    }

    void describe(CapturedMember now, @Nullable TableFault fault) {
        captured = now;
        key = keyOf(now);
        obstacle = fault;
    }

    void resume() {
        resumed = true;
    }

    int number() {
        return number;
    }

    TableId id() {
        return captured.id();
    }

    CapturedMember captured() {
        return captured;
    }

    ObjectName file() {
        return captured.file().name().system();
    }

    /** The places of its key's columns. */
    int[] key() {
        return key;
    }

    @Nullable
    TableFault obstacle() {
        return obstacle;
    }

    TableProgress progress() {
        return progress;
    }

    Phase phase() {
        return progress.phase();
    }

    long generation() {
        return generation;
    }

    long watermark() {
        return watermark;
    }

    boolean isResumed() {
        return resumed;
    }

    /** Whether a change of this record is sent as it is. A truncate counts as one of the first. */
    boolean follows(long rrn) {
        return phase() == Phase.STREAMING || (phase() == Phase.COPYING && rrn <= watermark);
    }

    LogPoint commitAt(JournalPoint point) {
        return LogPoint.of(generation, point.link(), point.sequence());
    }

    /** A copy sorts ahead of a commit at its own point, so one that includes an entry lies just past it. */
    static LogPoint after(long generation, @Nullable JournalPoint point) {
        return point == null
                ? LogPoint.of(generation, 0, 0)
                : LogPoint.of(generation, point.link(), point.sequence() + 1);
    }

    private static int[] keyOf(CapturedMember member) {
        return member.layout().keyIndexes();
    }
}

package io.twinrow.jdbc.intake;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.notice.Notice;
import io.twinrow.common.position.Position;
import io.twinrow.common.table.Layout;
import io.twinrow.jdbc.progress.Lane;

/** What is to be done between two changes of a partition, once those before it are committed. */
public sealed interface Cue {
    Lane lane();

    /** The record that must be read again unless the cue has been acted on. */
    long offset();

    record Heard(Lane lane, long offset, Notice notice) implements Cue {
        /** A step with no row, of which only the layout and the place count. It is never applied. */
        public Step asStep(Layout layout, Position position) {
            var from = Provenance.of(
                    new SourceId("twinrow", notice.source(), ""),
                    notice.source(),
                    position,
                    notice.epoch(),
                    notice.timeMs());
            return new Delivery(new Change(layout, Operation.TRUNCATE, null, null, from), lane, offset, 0, null);
        }
    }

    /** The lane has had all its changes up to a partition's removal, which may be waiting for just that. */
    record Reached(Lane lane, long offset, Position removal) implements Cue {}

    /** The lane's next change must not be applied before that removal. */
    record Awaiting(Lane lane, long offset, Position removal) implements Cue {}
}

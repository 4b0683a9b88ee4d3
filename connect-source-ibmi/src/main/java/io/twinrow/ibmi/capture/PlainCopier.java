package io.twinrow.ibmi.capture;

import io.twinrow.ibmi.catalog.Database;
import io.twinrow.ibmi.catalog.Database.Stored;
import io.twinrow.ibmi.image.RowDecoder;
import io.twinrow.ibmi.progress.Phase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies what has no journal, such as a logical file or a view, in one pass each. */
final class PlainCopier {
    private static final int ROWS_AT_ONCE = 200;

    private final Shared shared;
    private @Nullable Table table;
    private Database.@Nullable Cursor cursor;

    PlainCopier(Shared shared) {
        this.shared = shared;
    }

    /** Takes the next step, and says whether there was one. */
    boolean step() throws SQLException {
        if (table == null) {
            return begin();
        }
        Table copied = table;
        List<Stored> rows = new ArrayList<>();
        while (cursor != null && rows.size() < ROWS_AT_ONCE) {
            Stored row = cursor.next();
            if (row == null) {
                cursor.close();
                cursor = null;
            } else {
                rows.add(row);
            }
        }
        boolean last = cursor == null;
        RowDecoder decoder = copied.captured().decoder();
        shared.deliveries().send(out -> {
            rows.forEach(row ->
                    shared.sender().copied(copied, row.rrn(), decoder.decode(row.values(), row.rrn()), null, out));
            if (last) {
                shared.sender().endCopy(copied, null, out);
            }
        });
        table = last ? null : copied;
        return true;
    }

    private boolean begin() throws SQLException {
        for (Table next : shared.tables().all()) {
            if (next.phase() == Phase.WAITING
                    && next.captured().journal() == null
                    && shared.generations().isStored(next.announced())) {
                shared.deliveries().send(out -> shared.sender().beginCopy(next, null, out));
                if (next.phase() == Phase.COPYING) {
                    table = next;
                    cursor = shared.database().all(next.captured()).orElse(null);
                    if (cursor == null) {
                        shared.tables().warn(next.id() + " has no member, so its copy is empty");
                    }
                }
                return true;
            }
        }
        return false;
    }
}

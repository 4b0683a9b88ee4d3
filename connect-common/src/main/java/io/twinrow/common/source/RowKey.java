package io.twinrow.common.source;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Row;
import io.twinrow.common.table.Layout;
import java.util.Objects;

/** A layout's key, in its rows. */
final class RowKey {
    private final int[] columns;

    RowKey(Layout layout) {
        columns = layout.keyIndexes();
    }

    /** The words that name a change's row in a message; empty if it has no key. */
    String of(Change change) {
        Row row = change.after() != null ? change.after() : change.before();
        return row == null || columns.length == 0 ? "" : " with key " + row.project(columns);
    }

    boolean differs(Row before, Row after) {
        for (int column : columns) {
            if (before.isSent(column) && !Objects.equals(before.get(column), after.get(column))) {
                return true;
            }
        }
        return false;
    }
}

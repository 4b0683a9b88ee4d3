package io.twinrow.common.source;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.packed.PackedTable;
import io.twinrow.common.spool.RowValues;
import io.twinrow.common.table.Layout;

/** Many changes to a record. A row of any size passes, in pieces. */
final class PackedEncoding implements Encoding {
    private final PackedTable table;
    private final Packer.Outlet[] outlets;

    /** Empty if all changes go to the first partition. */
    private final int[] keyColumns;

    PackedEncoding(SourceId source, Layout layout, Packer.Outlet[] outlets, boolean pinned) {
        this.outlets = outlets;
        table = new PackedTable(source, layout);
        keyColumns = pinned || outlets.length == 1 ? new int[0] : layout.keyIndexes();
    }

    @Override
    public void checkSize(Change change, long length) {}

    @Override
    public void send(Change change) {
        Row row = change.after() != null ? change.after() : change.before();
        long hash = 0;
        for (int i = 0; row != null && i < keyColumns.length; i++) {
            hash = RowValues.hash(hash, row.get(keyColumns[i]));
        }
        outlets[Math.floorMod(hash, outlets.length)].add(table, change);
    }
}

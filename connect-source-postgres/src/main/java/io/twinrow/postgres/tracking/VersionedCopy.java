package io.twinrow.postgres.tracking;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.record.HeaderNames;
import io.twinrow.common.table.Layout;
import io.twinrow.common.version.RowVersion;
import io.twinrow.common.version.VersionKey;
import io.twinrow.postgres.catalog.TablePlan;
import io.twinrow.postgres.server.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a copy of a tracked table sends besides its rows: their versions, and the deletes that the stream will not
 * bring. Without them another site could keep a write that this one has rejected.
 */
public final class VersionedCopy {
    private final int id;
    private final Layout layout;
    private final int[] columns;
    private final int[] key;

    private VersionedCopy(int id, Layout layout) {
        this.id = id;
        this.layout = layout;
        columns = IntStream.range(0, layout.columns().size()).toArray();
        key = layout.keyIndexes();
    }

    /** Null unless the table is tracked. */
    public static @Nullable VersionedCopy of(Session session, TablePlan plan, Layout layout) throws SQLException {
        List<Integer> ids = !plan.isTracked()
                ? List.of()
                : session.query(
                        "SELECT id FROM twinrow.tracked_table WHERE relation = ?::oid",
                        row -> row.getInt(1),
                        plan.table().oid());
        return ids.isEmpty() ? null : new VersionedCopy(ids.get(0), layout);
    }

    /** What to select after the columns of the table {@code t}. */
    public String versionValue() {
        return "(SELECT v.stamped_at || ' ' || v.site FROM twinrow.row_version v WHERE v.table_id = " + id
                + " AND v.row_key = " + rowKey() + " ORDER BY v.stamped_at DESC, v.site DESC LIMIT 1)";
    }

    /** The change for a row that was read with {@link #versionValue}. */
    public Change row(Operation operation, Row read, Provenance provenance) {
        return new Change(
                layout, operation, null, read.project(columns), stamped(provenance, read.get(columns.length)));
    }

    /**
     * The query for the key and the version of each deleted row, in order from a key on. A write without a stamp may have
     * brought one back.
     */
    public String tombstoneQuery(String rows, String afterKey) {
        return "SELECT row_key, stamped_at || ' ' || site FROM twinrow.row_version v WHERE deleted AND table_id = " + id
                + " AND row_key > " + Session.literal(afterKey) + " AND length(row_key) <= " + VersionKey.LONGEST
                + " AND NOT " + Tracking.IS_SUPERSEDED + " AND NOT EXISTS (SELECT FROM " + rows
                + " t WHERE v.row_key = "
                + rowKey() + ") ORDER BY row_key";
    }

    private String rowKey() {
        return VersionKey.sql(layout.key().columns().stream()
                .map(name -> "t." + Session.quote(name))
                .toList());
    }

    /** Null for a tombstone from when the table had another key. */
    public @Nullable Change tombstone(Row read, Provenance provenance) {
        List<String> values = VersionKey.values(requireNonNull(read.get(0)));
        if (values.size() != key.length) {
            return null;
        }
        String[] image = new String[columns.length];
        for (int i = 0; i < key.length; i++) {
            image[key[i]] = values.get(i);
        }
        return new Change(layout, Operation.DELETE, Row.of(image).only(key), null, stamped(provenance, read.get(1)));
    }

    private static Provenance stamped(Provenance provenance, @Nullable String stamp) {
        String[] parts = stamp == null ? null : stamp.split(" ", 2);
        RowVersion version = parts == null ? RowVersion.UNTRACKED : new RowVersion(Long.parseLong(parts[0]), parts[1]);
        return provenance.withExtra(HeaderNames.VERSION, version.text());
    }
}

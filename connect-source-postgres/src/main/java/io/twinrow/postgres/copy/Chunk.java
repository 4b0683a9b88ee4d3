package io.twinrow.postgres.copy;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Row;
import io.twinrow.common.version.VersionKey;
import io.twinrow.postgres.server.Visibility;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a range of keys, read under a short snapshot of their own. No I/O.
 *
 * <p>Invariant: once the stream has passed {@link #mark}, and every change that the snapshot did not see has been given
 * to {@link #settle}, each row left is as the table has it at the stream's position. A row that was struck out has been
 * deleted, or sent whole by its change.
 */
final class Chunk {
    private final Visibility visibility;
    private final long mark;
    private final boolean tombstones;
    private final String next;
    private final long weight;
    private final int[] key;
    private final List<@Nullable Row> rows;
    private @Nullable Map<List<@Nullable String>, Integer> places;

    /**
     * Takes rows as they were read.
     *
     * @param mark a position after every commit that the snapshot saw
     * @param next the watermark after it; empty if it is the last
     * @param key the places of the key's columns in the layout
     */
    Chunk(Visibility visibility, long mark, boolean tombstones, String next, long weight, int[] key, List<Row> rows) {
        this.visibility = visibility;
        this.mark = mark;
        this.tombstones = tombstones;
        this.next = next;
        this.weight = weight;
        this.key = key;
        this.rows = new ArrayList<>(rows);
    }

    long mark() {
        return mark;
    }

    boolean hasTombstones() {
        return tombstones;
    }

    String next() {
        return next;
    }

    boolean isLastAndLight() {
        return next.isEmpty() && weight <= Copy.LIGHT;
    }

    /** For a change in the chunk's layout, which if it changes the key lacks no value. */
    void settle(Change change, long xid) {
        if (visibility.sees(xid)) {
            return;
        }
        Row after = change.after() == null || change.before() == null
                ? change.after()
                : change.after().filledFrom(change.before());
        if (change.before() != null) {
            strike(change.before(), after);
        }
        if (after != null) {
            strike(after, after);
        }
    }

    Iterator<Row> rows() {
        return rows.stream().filter(Objects::nonNull).iterator();
    }

    static List<@Nullable String> keyOf(Row row, int[] key) {
        List<@Nullable String> values = new ArrayList<>(key.length);
        for (int column : key) {
            values.add(row.get(column));
        }
        return values;
    }

    /** A sink that lacks the row drops an update with unsent values, so then the row stays, with that update. */
    private void strike(Row image, @Nullable Row after) {
        Integer place = places().get(keyOf(image, key));
        Row row = place == null ? null : rows.get(place);
        if (place != null && row != null) {
            boolean stays = after != null && !after.isComplete() && !tombstones;
            rows.set(place, stays ? requireNonNull(after).filledFrom(row) : null);
        }
    }

    private Map<List<@Nullable String>, Integer> places() {
        if (places == null) {
            places = new HashMap<>();
            for (int i = 0; i < rows.size(); i++) {
                Row row = requireNonNull(rows.get(i));
                places.put(
                        tombstones ? new ArrayList<>(VersionKey.values(requireNonNull(row.get(0)))) : keyOf(row, key),
                        i);
            }
        }
        return places;
    }
}

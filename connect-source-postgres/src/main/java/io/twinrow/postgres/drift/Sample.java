package io.twinrow.postgres.drift;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Row;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.SqlType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fingerprints of a few of a table's rows, over the columns that can be widened. The catalog cannot tell a plain
 * widening from one with {@code USING}, but these witnesses can. No I/O.
 *
 * <p>Invariant: a witness is in the table, unless the stream has still to bring a change of its row.
 */
public final class Sample {
    private static final int USUAL_SIZE = 16;
    private static final int LARGEST_SIZE = 64;

    /** NULL, a negative number, zero and the rest are what a USING clause tends to treat differently. */
    private static final String TRAITS = "-0";

    private static final int TRAITS_PER_COLUMN = TRAITS.length() + 2;

    /** By the fingerprints of their keys, or by their own where no key is trusted. */
    private final Map<Integer, Integer> witnesses = new LinkedHashMap<>();

    private final Map<Integer, Integer> summoned = new HashMap<>();
    private final BitSet traits = new BitSet();
    private List<Integer> columns;
    private @Nullable Places places;
    private long offered;
    private long edition;

    @SuppressWarnings("ArrayRecordComponent") // Never compared, and on the path of every row.
    private record Places(Layout layout, int[] covered, int[] key) {}

    Sample(List<Integer> columns, Map<Integer, Integer> stored) {
        this.columns = columns;
        witnesses.putAll(stored);
    }

    /** The numbers of the columns that a new sample of such rows covers. */
    static List<Integer> coverage(Layout layout) {
        return layout.columns().stream()
                .filter(column -> SqlType.parse(column.sqlType()).isWidenable())
                .map(Column::number)
                .toList();
    }

    /** Takes a copied row or a streamed change, whether it is sent or not. */
    public void saw(Layout layout, Operation operation, @Nullable Row before, @Nullable Row after) {
        Places at = placesIn(layout);
        boolean replaces = (operation == Operation.UPDATE || operation == Operation.DELETE)
                && remove(before == null ? requireNonNull(after) : before, at);
        if (after == null) {
            return;
        }
        // Rows at growing distances, so that not all witnesses are of one age.
        offered++;
        boolean unusual = hasNewTrait(after, at) || Long.bitCount(offered) == 1;
        if (replaces || witnesses.size() < (unusual ? LARGEST_SIZE : USUAL_SIZE)) {
            add(before == null ? after : after.filledFrom(before), at);
        }
    }

    /** For changes whose rows are unknown. */
    public void forget() {
        witnesses.clear();
        summoned.clear();
        traits.clear();
        places = null;
        offered = 0;
        edition++;
    }

    /** The fingerprints to look for in the table. */
    Set<Integer> summon() {
        summoned.clear();
        summoned.putAll(witnesses);
        return Set.copyOf(summoned.values());
    }

    /** Whether any of these belongs to a witness whose row has not changed since it was summoned. */
    boolean stillExpects(Set<Integer> fingerprints) {
        return summoned.values().stream().anyMatch(fingerprints::contains);
    }

    List<Integer> columns() {
        return columns;
    }

    Map<Integer, Integer> witnesses() {
        return witnesses;
    }

    /** Rises with each change of the witnesses. */
    long edition() {
        return edition;
    }

    @SuppressWarnings("ReferenceEquality") // A layout is reused while it holds.
    private Places placesIn(Layout layout) {
        if (places == null || places.layout() != layout) {
            List<Integer> numbers =
                    layout.columns().stream().map(Column::number).toList();
            if (witnesses.isEmpty() || !numbers.containsAll(columns)) {
                forget();
                columns = coverage(layout);
            }
            int[] covered = columns.stream().mapToInt(numbers::indexOf).toArray();
            places = new Places(
                    layout,
                    covered,
                    layout.key().trusted() ? layout.indexesOf(layout.key().columns()) : covered);
        }
        return places;
    }

    private boolean remove(Row image, Places at) {
        if (!isSent(image, at.key())) {
            forget();
            return false;
        }
        int key = Fingerprint.of(image, at.key());
        if (witnesses.remove(key) == null) {
            return false;
        }
        summoned.remove(key);
        edition++;
        return true;
    }

    private void add(Row row, Places at) {
        if (isSent(row, at.key()) && isSent(row, at.covered())) {
            witnesses.put(Fingerprint.of(row, at.key()), Fingerprint.of(row, at.covered()));
            edition++;
        }
    }

    private boolean hasNewTrait(Row row, Places at) {
        boolean found = false;
        for (int column : at.covered()) {
            String value = row.isSent(column) ? row.get(column) : "";
            int kind = value == null ? 0 : 2 + (value.isEmpty() ? -1 : TRAITS.indexOf(value.charAt(0)));
            int trait = column * TRAITS_PER_COLUMN + kind;
            if (!traits.get(trait)) {
                traits.set(trait);
                found = true;
            }
        }
        return found;
    }

    private static boolean isSent(Row row, int[] wanted) {
        for (int column : wanted) {
            if (!row.isSent(column)) {
                return false;
            }
        }
        return true;
    }
}

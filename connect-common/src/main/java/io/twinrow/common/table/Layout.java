package io.twinrow.common.table;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The shape of a table's changes. Reuse one instance while it holds: what is derived from it is cached by identity.
 *
 * @param oldImage the columns whose old values an update or delete reveals
 * @param wholeTransactions whether a sink may commit these changes only at the end of a source transaction
 */
public record Layout(TableId table, List<Column> columns, Key key, List<String> oldImage, boolean wholeTransactions) {
    /** A key, which is looked up for single rows, is found sooner by scanning. */
    private static final int FEW = 4;

    public Layout {
        columns = List.copyOf(columns);
        oldImage = List.copyOf(oldImage);
    }

    /** A layout whose updates and deletes carry the whole old row. */
    public static Layout withFullImage(TableId table, List<Column> columns, Key key) {
        return new Layout(
                table, columns, key, columns.stream().map(Column::name).toList(), false);
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public boolean hasFullOldImage() {
        return oldImage.size() == columns.size();
    }

    public int indexOf(String column) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).name().equals(column)) {
                return i;
            }
        }
        throw new IllegalArgumentException(table + " has no column " + column);
    }

    public int[] keyIndexes() {
        return indexesOf(key.columns());
    }

    public int[] indexesOf(List<String> names) {
        if (names.size() <= FEW) {
            int[] few = new int[names.size()];
            Arrays.setAll(few, i -> indexOf(names.get(i)));
            return few;
        }
        Map<String, Integer> indexes = new HashMap<>();
        for (int i = columns.size() - 1; i >= 0; i--) {
            indexes.put(columns.get(i).name(), i);
        }
        return names.stream()
                .mapToInt(name -> indexes.containsKey(name) ? indexes.get(name) : indexOf(name))
                .toArray();
    }
}

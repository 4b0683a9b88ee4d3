package io.twinrow.jdbc.dialect.greenplum;

import io.twinrow.common.change.Row;
import io.twinrow.common.value.ArrayText;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.dialect.postgres.PostgresColumn;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Images, and what goes with them, in a temporary table {@code s} that is distributed as the target {@code t} is. Each
 * image then lies on the segment of its row, and a join moves no row between segments.
 */
final class Staging {
    /**
     * A table has 1,600 columns and a row 8 kB, which old and new values together could exceed. So after this many, values
     * share arrays, which can be stored apart.
     */
    private static final int MOST_SINGLE = 100;

    private static final int IN_AN_ARRAY = 16;

    private final Map<String, String> types = new LinkedHashMap<>();
    private final List<IntFunction<@Nullable String>> values = new ArrayList<>();
    private final Map<String, String> imageColumns = new HashMap<>();
    private final List<String> terms = new ArrayList<>();
    private final int size;
    private List<IntFunction<@Nullable String>> lastArray = List.of();
    private String lastArrayName = "";

    /**
     * @param images they have NULL in the same ones of the {@code joined} columns
     * @param joined the columns that are compared by {@code =} as well, so that the planner sees the distribution or an index
     */
    Staging(List<PostgresColumn> columns, List<Row> images, Set<String> joined, String live) {
        size = images.size();
        var stored = new StringJoiner(", ", "ROW(", ")::text");
        var wanted = new StringJoiner(", ", "ROW(", ")::text");
        Row first = images.get(0);
        for (int i : IntStream.range(0, columns.size()).filter(first::isSent).toArray()) {
            PostgresColumn column = columns.get(i);
            String type = column.column().sqlType();
            IntFunction<@Nullable String> value = row -> images.get(row).get(i);
            boolean joins = joined.contains(column.column().name());
            String staged = joins ? add("old" + i, type, value) : addAnyhow("old" + i, type, type, value);
            if (joins) {
                imageColumns.put(column.column().name(), "old" + i);
                terms.add(column.stored() + (first.get(i) == null ? " IS NULL" : " = " + staged));
            }
            stored.add(column.stored());
            wanted.add(staged);
        }
        // Text tells 1.0 from 1.00, and exists for json.
        terms.add(stored + " = " + wanted);
        terms.add(live);
    }

    /** Stages a value for each image, and returns the expression that reads it. */
    String add(String name, String type, IntFunction<@Nullable String> value) {
        types.put(name, type);
        values.add(value);
        return "s." + name;
    }

    /** Likewise, for the new values of a column. */
    String addNew(int place, PostgresColumn column, IntFunction<@Nullable String> value) {
        return addAnyhow("new" + place, column.column().sqlType(), column.bareType(), value);
    }

    private String addAnyhow(String name, String type, String cast, IntFunction<@Nullable String> value) {
        if (values.size() < MOST_SINGLE) {
            return add(name, type, value);
        }
        if (lastArray.size() % IN_AN_ARRAY == 0) {
            List<IntFunction<@Nullable String>> array = new ArrayList<>();
            lastArray = array;
            lastArrayName = add(
                    "from_" + name,
                    "text[]",
                    row -> ArrayText.format(array.stream()
                            .<@Nullable String>map(one -> one.apply(row))
                            .toList()));
        }
        lastArray.add(value);
        return lastArrayName + '[' + lastArray.size() + "]::" + cast;
    }

    /** Narrows each image to one row. A ctid repeats across segments, and across partitions. */
    void addAddresses(List<Address> addresses) {
        terms.add("t.gp_segment_id = "
                + add("segment", "integer", row -> addresses.get(row).segment()));
        terms.add("t.tableoid = " + add("part", "oid", row -> addresses.get(row).tableOid()));
        terms.add("t.ctid = " + add("place", "tid", row -> addresses.get(row).ctid()));
    }

    /** What joins {@code s} to {@code t}. */
    String condition() {
        return String.join(" AND ", terms);
    }

    /** Copies the rows in, and returns the FROM item. */
    String load(Sql sql, Policy policy) throws SQLException {
        List<String> distribution = imageColumns.keySet().containsAll(policy.columns())
                ? policy.columns().stream().map(imageColumns::get).toList()
                : List.of();
        TemporaryTable table = TemporaryTable.open(sql, "staging", types, distribution);
        table.copy(IntStream.range(0, size)
                .mapToObj(row ->
                        Row.of(values.stream().map(value -> value.apply(row)).toArray(String[]::new)))
                .toList());
        return table.name() + " s";
    }
}

package io.twinrow.cli.compare;

import static java.util.Objects.requireNonNull;

import io.twinrow.cli.rows.PostgresRows;
import io.twinrow.common.change.Row;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** A side that PostgreSQL hashes, so that equal rows never cross the network. */
record HashedInPostgres(PostgresRows rows, long seed) implements Side {

    /** Whether two servers give equal rows equal hashes, which depends on their encodings and byte orders. */
    static boolean hashAlike(PostgresRows left, PostgresRows right) throws SQLException {
        String probe =
                "SELECT current_setting('server_encoding') || hashtextextended('a probe of some length' COLLATE \"C\", 1)";
        return left.value(probe).equals(right.value(probe));
    }

    @Override
    public Digest digest() throws SQLException {
        var digest = new Digest();
        rows.query(
                "SELECT hash & " + (Selection.BUCKETS - 1) + ", count(*), sum(hash) FROM " + hashed(List.of())
                        + " GROUP BY 1",
                row -> digest.add(
                        (int) number(row, 0), number(row, 1), new BigInteger(requireNonNull(row.get(2))).longValue()));
        return digest;
    }

    @Override
    public void scan(Selection selection, boolean withValues, Sightings sightings) throws SQLException {
        List<String> more = new ArrayList<>(List.of(rows.stamp()));
        if (withValues) {
            more.addAll(rows.columns());
        }
        int[] values = IntStream.rangeClosed(2, more.size()).toArray();
        rows.query(
                "SELECT * FROM " + hashed(more) + " WHERE " + selection.sql("hash"),
                row -> sightings.saw(number(row, 0), number(row, 1), withValues ? row.project(values) : null));
    }

    // A row's text tells apart all that = confuses. OFFSET 0 keeps the planner from computing the hash twice.
    private String hashed(List<String> more) {
        String values = String.join(", ", rows.columns());
        var select = new StringJoiner(", ", "(SELECT ", " FROM " + rows.from() + " OFFSET 0) hashed");
        select.add("hashtextextended(ROW(" + values + ")::text COLLATE \"C\", " + seed + ") AS hash");
        IntStream.range(0, more.size()).forEach(i -> select.add(more.get(i) + " AS value" + i));
        return select.toString();
    }

    private static long number(Row row, int column) {
        return Long.parseLong(requireNonNull(row.get(column)));
    }
}

package io.twinrow.cli.compare;

import io.twinrow.cli.rows.RowValues;
import io.twinrow.cli.rows.Rows;
import io.twinrow.common.change.Row;
import java.sql.SQLException;

/** A side whose every row is fetched, which works between any two kinds of database. */
record HashedHere(Rows rows, long seed) implements Side {
    @Override
    public Digest digest() throws SQLException {
        var digest = new Digest();
        rows.forEach(row -> {
            long hash = hash(row);
            digest.add(Selection.bucket(hash), 1, hash);
        });
        return digest;
    }

    @Override
    public void scan(Selection selection, boolean withValues, Sightings sightings) throws SQLException {
        rows.forEach(row -> {
            long hash = hash(row);
            if (selection.test(hash)) {
                sightings.saw(hash, 0, withValues ? row : null);
            }
        });
    }

    private long hash(Row row) {
        long hash = seed;
        for (int i = 0; i < row.size(); i++) {
            hash = RowValues.hash(hash, row.get(i));
        }
        return hash;
    }
}

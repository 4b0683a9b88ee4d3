package io.twinrow.common.rows;

import io.twinrow.common.change.Row;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Reads JDBC results. */
public final class Results {
    private Results() {}

    /** The current row, as its driver prints it. */
    public static Row row(ResultSet result) throws SQLException {
        @Nullable String[] values = new String[result.getMetaData().getColumnCount()];
        for (int i = 0; i < values.length; i++) {
            values[i] = result.getString(i + 1);
        }
        return Row.of(values);
    }
}

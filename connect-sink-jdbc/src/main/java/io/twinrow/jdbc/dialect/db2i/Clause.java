package io.twinrow.jdbc.dialect.db2i;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement's text, and what its markers stand for. */
final class Clause {
    private final StringBuilder text = new StringBuilder();
    private final List<Db2iColumn> columns = new ArrayList<>();
    private final List<@Nullable String> values = new ArrayList<>();

    Clause add(String sql) {
        text.append(sql);
        return this;
    }

    Clause add(Db2iColumn column, @Nullable String value) {
        columns.add(column);
        values.add(value);
        return add(column.values().marker());
    }

    String text() {
        return text.toString();
    }

    boolean hasMarkers() {
        return !columns.isEmpty();
    }

    void bind(PreparedStatement statement) throws SQLException {
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).bind(statement, i + 1, values.get(i));
        }
    }
}

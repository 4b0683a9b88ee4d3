package io.twinrow.jdbc.dialect.db2i;

import io.twinrow.jdbc.dialect.Sql;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Prepares each distinct text once. */
final class Statements implements AutoCloseable {
    private final Sql sql;
    private final Map<String, PreparedStatement> byText = new LinkedHashMap<>();

    Statements(Sql sql) {
        this.sql = sql;
    }

    PreparedStatement bound(Clause clause) throws SQLException {
        String text = clause.text();
        PreparedStatement statement = byText.get(text);
        if (statement == null) {
            statement = sql.connection().prepareStatement(text);
            byText.put(text, statement);
        }
        clause.bind(statement);
        return statement;
    }

    @Override
    public void close() throws SQLException {
        for (PreparedStatement statement : byText.values()) {
            statement.close();
        }
    }
}

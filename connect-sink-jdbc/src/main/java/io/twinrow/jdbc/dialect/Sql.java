package io.twinrow.jdbc.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs statements with bound values on one connection. */
public record Sql(Connection connection, Scope scope, Faults faults, Undo undo) {
    private static final int STREAMED_ROWS = 500;

    /** Reads the current row of a result. */
    @FunctionalInterface
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    @FunctionalInterface
    public interface Work<T> {
        T run() throws SQLException;
    }

    /** What surrounds each statement. */
    public interface Scope {
        Scope SESSION = new Scope() {
            @Override
            public <T> T around(Work<T> statement) throws SQLException {
                return statement.run();
            }
        };

        <T> T around(Work<T> statement) throws SQLException;
    }

    /** A value that {@code setObject} would not bind rightly. */
    @FunctionalInterface
    public interface Parameter {
        void bind(PreparedStatement statement, int index) throws SQLException;
    }

    public Sql(Connection connection) {
        this(connection, Scope.SESSION, Faults.STANDARD, Savepoints.RELEASED);
    }

    /** Runs work that uses the connection itself, and only reads. */
    public <T> T call(Work<T> work) throws SQLException {
        try {
            return undo.read(() -> scope.around(work));
        } catch (SQLException e) {
            throw faults.standard(e);
        }
    }

    /** Likewise, for work that writes these values or locks. See {@link Undo#write}. */
    public <T> T write(Work<T> work, Iterable<Object[]> values) throws SQLException {
        try {
            return undo.write(() -> scope.around(work), values);
        } catch (SQLException e) {
            throw faults.standard(e);
        }
    }

    public void commit() throws SQLException {
        try {
            connection.commit();
        } catch (SQLException e) {
            throw faults.standard(e);
        }
    }

    public void execute(String sql) throws SQLException {
        write(
                () -> {
                    try (Statement statement = connection.createStatement()) {
                        statement.setEscapeProcessing(false);
                        return statement.execute(sql);
                    }
                },
                List.of());
    }

    public int update(String sql, @Nullable Object... values) throws SQLException {
        return write(
                () -> {
                    try (PreparedStatement statement = connection.prepareStatement(sql)) {
                        bind(statement, values);
                        return statement.executeUpdate();
                    }
                },
                List.<Object[]>of(values));
    }

    /** Runs one statement for each set of values, and returns how many rows each changed. */
    public int[] batch(String sql, List<Object[]> valueSets) throws SQLException {
        if (valueSets.isEmpty()) {
            return new int[0];
        }
        return write(
                () -> {
                    try (PreparedStatement statement = connection.prepareStatement(sql)) {
                        for (Object[] values : valueSets) {
                            bind(statement, values);
                            statement.addBatch();
                        }
                        return statement.executeBatch();
                    }
                },
                valueSets);
    }

    public <T> List<T> query(String sql, Reader<T> reader, @Nullable Object... values) throws SQLException {
        return call(() -> rows(sql, reader, values));
    }

    /** Runs a query that locks its rows. The reader must have no effect, since it may run again. */
    public <T> List<T> lock(String sql, Reader<T> reader, @Nullable Object... values) throws SQLException {
        return write(() -> rows(sql, reader, values), List.<Object[]>of(values));
    }

    private <T> List<T> rows(String sql, Reader<T> reader, @Nullable Object[] values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            try (ResultSet result = statement.executeQuery()) {
                List<T> rows = new ArrayList<>();
                while (result.next()) {
                    rows.add(reader.read(result));
                }
                return rows;
            }
        }
    }

    /** Reads a result of any length, a few rows at a time. */
    public <T> void stream(String sql, Reader<T> reader, Visitor<T> visitor) throws SQLException {
        readWhile(sql, row -> {
            visitor.accept(reader.read(row));
            return true;
        });
    }

    /** Reads rows, a few at a time, until the reader returns false. */
    public void readWhile(String sql, Reader<Boolean> reader, @Nullable Object... values) throws SQLException {
        call(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                bind(statement, values);
                statement.setFetchSize(STREAMED_ROWS);
                try (ResultSet result = statement.executeQuery()) {
                    boolean more = true;
                    while (more && result.next()) {
                        more = reader.read(result);
                    }
                    return more;
                }
            }
        });
    }

    /** The first column of every row. */
    public List<String> texts(String sql, @Nullable Object... values) throws SQLException {
        return query(sql, row -> row.getString(1), values);
    }

    /** Whether the query returns a row. */
    public boolean exists(String sql, @Nullable Object... values) throws SQLException {
        return !query(sql, row -> true, values).isEmpty();
    }

    /** Runs the work, and undoes it if it throws or returns false. */
    public boolean attempt(Attempt work) throws SQLException {
        return undo.attempt(this, work);
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            if (values[i] == null) {
                statement.setNull(i + 1, Types.VARCHAR);
            } else if (values[i] instanceof Parameter parameter) {
                parameter.bind(statement, i + 1);
            } else {
                statement.setObject(i + 1, values[i]);
            }
        }
    }
}

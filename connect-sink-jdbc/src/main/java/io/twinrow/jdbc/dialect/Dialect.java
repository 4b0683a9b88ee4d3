package io.twinrow.jdbc.dialect;

import io.twinrow.common.change.Row;
import io.twinrow.common.config.Validation;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.config.SinkConfig;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** One database's SQL, on one connection whose auto-commit is off. */
public interface Dialect {
    /** How long a transaction may sit idle. The database then ends it, so that a frozen task blocks no successor. */
    Duration IDLE_LIMIT = Duration.ofSeconds(30);

    String quote(String identifier);

    default String quote(TableId table) {
        return quote(table.schema()) + '.' + quote(table.name());
    }

    /** What follows a SELECT to lock its rows until the commit, and to read their latest state. */
    String lockClause(boolean exclusive);

    /** Marks the transaction that is starting as Twinrow's, with the source where its changes were first made. */
    void mark(String origin) throws SQLException;

    /** Puts off until the commit the checks of all constraints that allow it. */
    void deferConstraints() throws SQLException;

    /** Lifts {@link #IDLE_LIMIT}, for a command that waits for another database between its statements. */
    default void allowIdling() throws SQLException {}

    Catalog catalog();

    Rows rows(RowShape shape) throws SQLException;

    /** Whether the database can keep the versions that {@code on.conflict=latest} needs. */
    default boolean keepsVersions() {
        return false;
    }

    /** Throws unless the table is tracked. */
    default Versions versions(RowShape shape) throws SQLException {
        throw Versions.unsupported(shape.table().id());
    }

    /** Gives each live row as canonical text, in bounded memory, for the commands that compare whole tables. */
    void scan(RowShape shape, Consumer<Row> visitor) throws SQLException;

    /** One for each of the shape's columns, so that a source's rows can be compared with those of {@link #scan}. */
    List<Respelling> respellings(RowShape shape) throws SQLException;

    /** Reports, against the options at fault, what would keep a task from running. It changes nothing. */
    void check(SinkConfig config, Validation validation) throws SQLException;

    /** Frees what the dialect holds besides the connection. */
    default void close() throws SQLException {}
}

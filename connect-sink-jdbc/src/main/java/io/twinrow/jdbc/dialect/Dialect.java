package io.twinrow.jdbc.dialect;

import io.twinrow.common.change.Row;
import io.twinrow.common.config.Validation;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.config.SinkConfig;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** One database's SQL, on one connection whose auto-commit is off. */
public interface Dialect {
    /** How long a transaction may sit idle. The database then ends it, so that a frozen task blocks no successor. */
    Duration IDLE_LIMIT = Duration.ofSeconds(30);

    /** How long a statement waits for a lock. The sink then says who has it, and lets its other tables go on. */
    Duration LOCK_LIMIT = Duration.ofSeconds(5);

    /** What a database cannot do that most can. */
    enum Limit {
        /** An empty text or string of bytes is refused, since it would become NULL. */
        NO_EMPTY_STRINGS,
        /** It has no indexes and enforces no keys or checks, so the sink looks for clashing keys itself. */
        UNENFORCED_KEYS,
        /** A column that holds values cannot become of another kind. */
        NO_RETYPE,
        /** An integer column cannot be widened. */
        NO_INTEGER_WIDENING
    }

    /** The database's name, and what the dialect has been tested on. */
    String evidence();

    /** How many characters are sure to fit a text column of the sink's own tables. */
    default int longestOwnText() {
        return Integer.MAX_VALUE;
    }

    /** Whether all of PostgreSQL's own catalog and functions are there. Not true of Greenplum. */
    default boolean isPostgres() {
        return false;
    }

    default Set<Limit> limits() {
        return Set.of();
    }

    /** Runs statements under the settings that the dialect needs. */
    Sql sql();

    String quote(String identifier);

    default String quote(TableId table) {
        return quote(table.schema()) + '.' + quote(table.name());
    }

    /** A query that locks its rows until the commit, and reads their latest state. The first part ends with its one table. */
    String locking(String selectFrom, String where, boolean exclusive);

    /** Marks the transaction that is starting with the source where its changes were first made, if a source can read it. */
    default void mark(String origin) throws SQLException {}

    /** Puts off until the commit the checks of all constraints that allow it. */
    default void deferConstraints() throws SQLException {}

    /** Turns off for the writes from now on, or on again, all that {@link Catalog#quieting} allows. Not within a savepoint. */
    default void quiet(boolean quiet) throws SQLException {}

    /** Whether a trigger has run for a quiet write since this was last asked, where the catalog may hide triggers. */
    default boolean ranTriggers() throws SQLException {
        return false;
    }

    /** See {@code Target.nameConnection}. */
    default void nameConnection(String name) {}

    /** Lifts {@link #IDLE_LIMIT}, for work that sorts rows between its statements. */
    default void allowIdling() throws SQLException {}

    /** Lifts all limits, for a command that reads whole tables and waits for another database. */
    default void serveCommand() throws SQLException {}

    /** Whether values that name a table or a type are read with their schemas, as at the source. Triggers need them not to be. */
    default void qualifyNames(boolean qualified) throws SQLException {}

    Catalog catalog();

    Handover handover();

    Rows rows(RowShape shape) throws SQLException;

    Operand operand(TableId table, String column, String text) throws SQLException;

    /** Whether the database can keep the versions that {@code on.conflict=latest} needs. */
    default boolean keepsVersions() {
        return false;
    }

    /** Throws unless the table is tracked. */
    default Versions versions(RowShape shape) throws SQLException {
        throw Versions.unsupported(shape.table().id());
    }

    /** Gives each live row as canonical text, in bounded memory. The visitor may ask for respellings. */
    void scan(RowShape shape, Visitor<Row> visitor) throws SQLException;

    /** One for each of the shape's columns, so that a source's rows can be compared with those of {@link #scan}. */
    List<Respelling> respellings(RowShape shape) throws SQLException;

    /** Reports, against the options at fault, what would keep a task from running. It changes nothing. */
    void check(SinkConfig config, Validation validation) throws SQLException;

    /** Frees what the dialect holds besides the connection. */
    default void close() throws SQLException {}
}

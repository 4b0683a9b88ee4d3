package io.twinrow.postgres.server;

import static java.util.stream.Collectors.joining;

import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.TableId;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection to the source, set up so that it prints values as canonical text. */
public final class Session implements AutoCloseable {
    /** The SQLSTATE of a lock timeout. */
    public static final String LOCK_NOT_FREE = "55P03";

    static final String POOLED = "0TP01";

    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final int TIMEOUT_SECONDS = 60;

    /** The last line lifts whichever time limits this version has: a copy's transaction may idle for long. */
    private static final String SETTINGS = """
            SELECT pg_catalog.set_config(name, value, false) FROM (
              VALUES ('DateStyle', 'ISO, MDY'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'),
                ('bytea_output', 'hex'), ('extra_float_digits', '3'), ('lc_monetary', 'C'), ('search_path', ''),
                ('quote_all_identifiers', 'off'), ('standard_conforming_strings', 'on'), ('row_security', 'off'),
                ('synchronous_commit', 'on'), ('jit', 'off'), ('default_transaction_isolation', 'read committed')
              UNION ALL SELECT name, '0' FROM pg_catalog.pg_settings WHERE name IN ('statement_timeout', 'lock_timeout',
                'idle_in_transaction_session_timeout', 'idle_session_timeout', 'transaction_timeout')
            ) AS setting (name, value)""";

    private final Connection connection;

    /** Reads the current row of a result. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Work with a database. */
    public interface Work<T> {
        T run() throws SQLException;
    }

    private Session(Connection connection) {
        this.connection = connection;
    }

    public static Session open(PostgresSourceConfig config) throws SQLException {
        return open(config, Map.of());
    }

    /** A connection that takes replication commands. */
    public static Session openForReplication(PostgresSourceConfig config) throws SQLException {
        return open(
                config,
                Map.of(
                        "replication",
                        "database",
                        "preferQueryMode",
                        "simple",
                        "assumeMinServerVersion",
                        "10",
                        "allowEncodingChanges",
                        "true",
                        "socketFactory",
                        Objects.toString(
                                config.driverProperties().get("socketFactory"), GulpingSockets.class.getName())));
    }

    private static Session open(PostgresSourceConfig config, Map<String, String> fixed) throws SQLException {
        var properties = new Properties();
        properties.setProperty(
                "ApplicationName", "twinrow-source-" + config.options().name());
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("socketTimeout", Integer.toString(TIMEOUT_SECONDS));
        properties.putAll(config.driverProperties());
        properties.setProperty("binaryTransfer", "false");
        properties.putAll(fixed);
        String host = config.getString(SourceOptions.HOSTNAME);
        if (!host.matches("[\\w.:%\\[\\]-]+")) {
            throw new SQLException("'" + host + "' is no host name or address", "22023");
        }
        String url = "jdbc:postgresql://" + (host.contains(":") && !host.startsWith("[") ? '[' + host + ']' : host)
                + ':' + config.getInt(SourceOptions.PORT) + '/'
                + URLEncoder.encode(config.getString(SourceOptions.DBNAME), StandardCharsets.UTF_8);
        // Not through DriverManager, which may not see a driver in a plugin's class loader.
        var session = new Session(new Driver().connect(url, properties));
        try {
            // The settings would stay on a pooler's connection, for the application to meet.
            if (!session.test("SELECT pg_backend_pid() = " + session.driver().getBackendPID())) {
                throw new SQLException("A connection pooler answers in the server's place", POOLED);
            }
            session.execute(SETTINGS);
            return session;
        } catch (SQLException e) {
            session.close();
            throw e;
        }
    }

    public static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public static String quote(TableId table) {
        return quote(table.schema()) + '.' + quote(table.name());
    }

    /** For the commands that take no parameters. */
    public static String literal(String text) {
        return '\'' + text.replace("'", "''") + '\'';
    }

    public Connection connection() {
        return connection;
    }

    public PGConnection driver() throws SQLException {
        return connection.unwrap(PGConnection.class);
    }

    public int majorVersion() throws SQLException {
        return connection.getMetaData().getDatabaseMajorVersion();
    }

    public void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** Runs a query. A parameter is text, a number, or a collection of numbers for an array. */
    public <T> List<T> query(String sql, RowReader<T> reader, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(
                        i + 1,
                        parameters[i] instanceof Collection<?> items
                                ? items.stream().map(Object::toString).collect(joining(",", "{", "}"))
                                : parameters[i].toString());
            }
            List<T> rows = new ArrayList<>();
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    rows.add(reader.read(result));
                }
            }
            return rows;
        }
    }

    /** The one value of a query, which is not NULL. */
    public String text(String sql, Object... parameters) throws SQLException {
        return query(sql, row -> row.getString(1), parameters).get(0);
    }

    public boolean test(String sql, Object... parameters) throws SQLException {
        return text(sql, parameters).equals("t");
    }

    /** Whether a table, as a FROM clause names it, has no rows. */
    public boolean isEmpty(String from) throws SQLException {
        return test("SELECT NOT EXISTS (SELECT FROM " + from + ")");
    }

    /** How far the server has written its log. */
    public long currentLsn() throws SQLException {
        return Lsn.parse(text("SELECT pg_current_wal_lsn()"));
    }

    /** A position after all that has committed, asynchronously too, and which a stream is sure to reach. */
    public long mark() throws SQLException {
        return Lsn.parse(text("SELECT pg_logical_emit_message(true, 'twinrow.seen', '')"));
    }

    /** Writes a message to the log, and waits for no standby. */
    public void say(String prefix, String content) throws SQLException {
        text(
                "SELECT set_config('synchronous_commit', 'local', true), pg_logical_emit_message(true, ?, ?::text)",
                prefix,
                content);
    }

    /** Runs work in a transaction with one snapshot; in the open one, if there is one. */
    public <T> T inTransaction(Work<T> work) throws SQLException {
        if (!connection.getAutoCommit()) {
            return work.run();
        }
        beginWithOneSnapshot();
        try {
            T result = work.run();
            connection.commit();
            return result;
        } finally {
            if (!connection.isClosed()) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
        }
    }

    public void beginWithOneSnapshot() throws SQLException {
        connection.setAutoCommit(false);
        execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    }

    /** For commands that may rightly be silent for long. TCP keepalive still notices a dead server. */
    public void waitWithoutLimit() throws SQLException {
        connection.setNetworkTimeout(Runnable::run, 0);
    }

    /** Whether a connection could not be made, since the server is down or is going down. */
    public static boolean isOutOfReach(SQLException failure) {
        return "08001".equals(failure.getSQLState()) || "57P03".equals(failure.getSQLState());
    }

    /** For last words, which must not keep a task from stopping. */
    void waitBriefly() throws SQLException {
        connection.setNetworkTimeout(Runnable::run, 1000);
    }

    /** Undoes {@link #waitWithoutLimit}. */
    void waitAsUsual() throws SQLException {
        connection.setNetworkTimeout(Runnable::run, TIMEOUT_SECONDS * 1000);
    }

    /** Ends the running command, from any thread. A server that waits for a lock does not notice a closed socket. */
    public void cancel() {
        try {
            driver().cancelQuery();
        } catch (SQLException e) {
            LOG.debug("Could not cancel a command", e);
        }
    }

    /** Cuts the connection: an orderly close would first read all that a stream or a copy still has to send. */
    public void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("Could not cut a connection", e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("Could not close a connection", e);
        }
    }
}

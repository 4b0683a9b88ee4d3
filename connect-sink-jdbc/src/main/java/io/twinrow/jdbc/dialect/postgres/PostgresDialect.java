package io.twinrow.jdbc.dialect.postgres;

import static java.util.stream.Collectors.joining;

import io.twinrow.common.change.Row;
import io.twinrow.common.config.Validation;
import io.twinrow.common.mark.WriteMark;
import io.twinrow.common.rows.Results;
import io.twinrow.common.table.TableId;
import io.twinrow.common.version.VersionTables;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.dialect.Dialect;
import io.twinrow.jdbc.dialect.Faults;
import io.twinrow.jdbc.dialect.Handover;
import io.twinrow.jdbc.dialect.Operand;
import io.twinrow.jdbc.dialect.Respelling;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.dialect.Rows;
import io.twinrow.jdbc.dialect.Savepoints;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.dialect.Versions;
import io.twinrow.jdbc.dialect.Visitor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's SQL. */
public class PostgresDialect implements Dialect {
    private static final int SCANNED_ROWS = 500;

    private final Settings settings;
    protected final Sql sql;
    private final PostgresLogic logic;
    private final PostgresCatalog catalog;
    private final @Nullable ReplicationOrigin origin;

    public PostgresDialect(Connection connection, SinkConfig config, Faults faults) throws SQLException {
        settings = new Settings(connection);
        sql = new Sql(connection, settings, faults, Savepoints.RELEASED);
        logic = new PostgresLogic(sql, settings);
        catalog = new PostgresCatalog(sql, settings, logic);
        origin = config.replicationOrigin() ? new ReplicationOrigin(sql, config) : null;
    }

    /** For every transaction from now on. NULL stands for the session's own value. */
    protected final void set(String setting, @Nullable String value) throws SQLException {
        settings.set(setting, value);
    }

    @Override
    public String evidence() {
        return "PostgreSQL. This dialect is tested on real servers";
    }

    @Override
    public boolean isPostgres() {
        return true;
    }

    @Override
    public Sql sql() {
        return sql;
    }

    @Override
    public String quote(String identifier) {
        return Quoting.name(identifier);
    }

    @Override
    public String locking(String selectFrom, String where, boolean exclusive) {
        return selectFrom + where + (exclusive ? " FOR UPDATE" : " FOR SHARE");
    }

    @Override
    public void mark(String source) throws SQLException {
        if (origin != null) {
            origin.tagTransaction();
        }
        sql.texts(
                "SELECT pg_catalog.pg_logical_emit_message(true, ?::text, ?::text), pg_catalog.set_config(?, 'on', true)",
                WriteMark.PREFIX,
                new WriteMark(source).content(),
                VersionTables.SINK_SETTING);
    }

    @Override
    public void nameConnection(String name) {
        if (origin != null) {
            origin.addToName(name);
        }
    }

    @Override
    public void deferConstraints() throws SQLException {
        sql.execute("SET CONSTRAINTS ALL DEFERRED");
    }

    @Override
    public void quiet(boolean quiet) throws SQLException {
        logic.quiet(quiet);
    }

    @Override
    public void allowIdling() throws SQLException {
        settings.set("idle_in_transaction_session_timeout", "0");
    }

    @Override
    public void serveCommand() throws SQLException {
        allowIdling();
        settings.set("enable_seqscan", "on");
        settings.set("statement_timeout", "0");
        settings.set("lock_timeout", "0");
        if (origin != null) {
            origin.allowIdling();
        }
    }

    @Override
    public void qualifyNames(boolean qualified) throws SQLException {
        settings.set("search_path", qualified ? "" : null);
    }

    @Override
    public PostgresCatalog catalog() {
        return catalog;
    }

    @Override
    public Handover handover() {
        return new PostgresHandover(sql);
    }

    @Override
    public Rows rows(RowShape shape) throws SQLException {
        return new PostgresRows(sql, shape, catalog().detailsOf(shape.table()));
    }

    @Override
    public void scan(RowShape shape, Visitor<Row> visitor) throws SQLException {
        String table = catalog().detailsOf(shape.table()).own();
        String columns = shape.columns().stream()
                .map(column -> "t." + quote(column.name()))
                .collect(joining(", "));
        // The driver's own cursor needs a named statement.
        sql.execute("DECLARE twinrow_scan NO SCROLL CURSOR FOR SELECT " + columns + " FROM " + table + " t WHERE "
                + Clauses.live(shape.deletedColumn()));
        for (int fetched = SCANNED_ROWS; fetched == SCANNED_ROWS; ) {
            List<Row> rows = sql.query("FETCH " + SCANNED_ROWS + " FROM twinrow_scan", Results::row);
            for (Row row : rows) {
                visitor.accept(row);
            }
            fetched = rows.size();
        }
        sql.execute("CLOSE twinrow_scan");
    }

    @Override
    public Operand operand(TableId table, String name, String text) throws SQLException {
        PostgresColumn column = PostgresTable.read(sql, table).orElseThrow().column(name);
        return new Operand("?::text::" + column.bareType(), text, value -> value + "::" + column.bareType());
    }

    @Override
    public boolean keepsVersions() {
        return isPostgres();
    }

    @Override
    public Versions versions(RowShape shape) throws SQLException {
        if (!keepsVersions()) {
            throw Versions.unsupported(shape.table().id());
        }
        PostgresTable table = catalog().detailsOf(shape.table());
        return new PostgresVersions(sql, settings, shape, table, TrackedTable.require(sql, catalog, table));
    }

    @Override
    public List<Respelling> respellings(RowShape shape) {
        return shape.columns().stream()
                .<Respelling>map(column -> new CastRespelling(sql, column))
                .toList();
    }

    @Override
    public void check(SinkConfig config, Validation validation) throws SQLException {
        String user = sql.texts("SELECT quote_ident(current_user)").get(0);
        if (sql.exists("SELECT WHERE pg_is_in_recovery()")) {
            validation.reject(SinkConfig.URL, "The server is a standby, which takes no writes.");
        }
        sql.texts("""
                SELECT CASE WHEN to_regnamespace('twinrow') IS NULL THEN
                         CASE WHEN NOT has_database_privilege(current_database(), 'CREATE')
                              THEN 'CREATE SCHEMA twinrow AUTHORIZATION ' END
                       WHEN NOT has_schema_privilege('twinrow', 'USAGE') THEN 'GRANT USAGE, CREATE ON SCHEMA twinrow TO '
                       WHEN to_regclass('twinrow.sink_format') IS NULL THEN
                         CASE WHEN NOT has_schema_privilege('twinrow', 'CREATE') THEN 'GRANT CREATE ON SCHEMA twinrow TO ' END
                       WHEN NOT has_table_privilege('twinrow.sink_progress', 'UPDATE')
                         THEN 'GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA twinrow TO ' END""").stream()
                .filter(Objects::nonNull)
                .forEach(remedy -> validation.reject(
                        SinkConfig.USER, "The sink keeps its progress in the schema twinrow. Run: " + remedy + user));
        if (origin != null) {
            origin.obstacle()
                    .ifPresent(obstacle ->
                            validation.reject(SinkConfig.REPLICATION_ORIGIN, String.valueOf(obstacle.getMessage())));
        }
    }
}

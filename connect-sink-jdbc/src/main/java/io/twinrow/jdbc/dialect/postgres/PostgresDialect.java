package io.twinrow.jdbc.dialect.postgres;

import static java.util.stream.Collectors.joining;

import io.twinrow.common.change.Row;
import io.twinrow.common.config.Validation;
import io.twinrow.common.mark.WriteMark;
import io.twinrow.common.version.VersionTables;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.dialect.Catalog;
import io.twinrow.jdbc.dialect.Dialect;
import io.twinrow.jdbc.dialect.Respelling;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.dialect.Rows;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.dialect.Versions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's SQL. */
public final class PostgresDialect implements Dialect {
    /** Values are read and printed as the source printed them, and a row is never hidden without an error. */
    private static final String VALUE_SETTINGS = """
            SET DateStyle = 'ISO, YMD'; SET IntervalStyle = postgres; SET TimeZone = 'UTC'; SET bytea_output = hex;
            SET extra_float_digits = 3; SET lc_monetary = 'C'; SET xmloption = content; SET array_nulls = on;
            SET default_transaction_isolation = 'read committed';
            """;

    /** A batch is small beside its table, but the statistics of a table that is being loaded may not say so. */
    private static final String PLANNER_SETTINGS = """
            SET jit = off; SET plan_cache_mode = force_custom_plan;
            SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
            """;

    private final Sql sql;
    private final PostgresCatalog catalog;
    private final @Nullable ReplicationOrigin origin;

    PostgresDialect(Sql sql, SinkConfig config) throws SQLException {
        this.sql = sql;
        sql.execute(VALUE_SETTINGS + PLANNER_SETTINGS + "SET idle_in_transaction_session_timeout = "
                + IDLE_LIMIT.toMillis());
        catalog = new PostgresCatalog(sql);
        origin = config.replicationOrigin() ? new ReplicationOrigin(sql, config) : null;
        if (origin != null) {
            // An origin has one holder. A frozen task must lose it, or its successor could never write.
            limitIdleSession(IDLE_LIMIT);
        }
    }

    @Override
    public String quote(String identifier) {
        return Quoting.name(identifier);
    }

    @Override
    public String lockClause(boolean exclusive) {
        return exclusive ? "FOR UPDATE" : "FOR SHARE";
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
    public void deferConstraints() throws SQLException {
        sql.execute("SET CONSTRAINTS ALL DEFERRED");
    }

    @Override
    public void allowIdling() throws SQLException {
        sql.execute("SET idle_in_transaction_session_timeout = 0");
        limitIdleSession(Duration.ZERO);
    }

    /** Servers before 14 lack the setting. */
    private void limitIdleSession(Duration limit) throws SQLException {
        sql.texts(
                "SELECT set_config(name, ?, false) FROM pg_settings WHERE name = 'idle_session_timeout'",
                Long.toString(limit.toMillis()));
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public Rows rows(RowShape shape) throws SQLException {
        return new PostgresRows(
                sql, shape, PostgresTable.read(sql, shape.table().id()).orElseThrow());
    }

    @Override
    public void scan(RowShape shape, Consumer<Row> visitor) throws SQLException {
        String table = PostgresTable.read(sql, shape.table().id()).orElseThrow().own();
        String columns = shape.columns().stream()
                .map(column -> "t." + quote(column.name()))
                .collect(joining(", "));
        sql.stream(
                "SELECT " + columns + " FROM " + table + " t WHERE " + Clauses.live(shape.deletedColumn()),
                Sql::row,
                visitor);
    }

    @Override
    public boolean keepsVersions() {
        return true;
    }

    @Override
    public Versions versions(RowShape shape) throws SQLException {
        PostgresTable table = PostgresTable.read(sql, shape.table().id()).orElseThrow();
        return new PostgresVersions(sql, shape, table, TrackedTable.require(sql, catalog, table));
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
            origin.missingGrant()
                    .ifPresent(grant ->
                            validation.reject(SinkConfig.REPLICATION_ORIGIN, "A grant is missing. Run: " + grant));
        }
    }
}

package io.twinrow.jdbc.dialect.mariadb;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.config.TableOptions;
import io.twinrow.jdbc.dialect.Catalog;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.schema.Alteration;
import io.twinrow.jdbc.schema.TableDefinition;
import io.twinrow.jdbc.schema.TargetTable;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** The catalog and DDL of MariaDB and MySQL. A schema is what they call a database. */
final class MariaDbCatalog implements Catalog {
    /** DDL that waits for a lock holds up everyone behind it, so it gives way and is retried. */
    private static final int DDL_WAIT_SECONDS = 2;

    private static final int TURN_WAIT_SECONDS = 20;

    private final Sql sql;
    private final Server server;
    private final Ddl ddl;
    private final ForeignKeyList foreignKeys;

    MariaDbCatalog(Sql sql, Server server) {
        this.sql = sql;
        this.server = server;
        ddl = new Ddl(sql, server);
        foreignKeys = new ForeignKeyList(sql);
    }

    /** Empty if the URL names no database, which matters only once a table has no schema. */
    @Override
    public String defaultSchema() throws SQLException {
        return sql.texts("SELECT coalesce(database(), '')").get(0);
    }

    @Override
    public Optional<TargetTable> describe(TableId table) throws SQLException {
        if (table.schema().isEmpty()) {
            throw new ReplicationException(
                    table, "no database is named for it", "name one in connection.url or in table.name.format");
        }
        Optional<MariaDbTable> found = MariaDbTable.read(sql, server, table);
        return found.isEmpty() ? Optional.empty() : Optional.of(found.get().describe(foreignKeys.of(table)));
    }

    @Override
    public Optional<String> missingGrant(TableId table) throws SQLException {
        return new Grants(sql)
                .missing(table, MariaDbTable.read(sql, server, table).isPresent());
    }

    MariaDbTable read(TableId table) throws SQLException {
        return MariaDbTable.read(sql, server, table).orElseThrow();
    }

    @Override
    public boolean hasRows(TableId table) throws SQLException {
        return sql.exists("SELECT 1 FROM " + Backticks.name(table) + " LIMIT 1");
    }

    @Override
    public Set<String> capturingSources(TableId table) {
        return Set.of();
    }

    @Override
    public List<String> create(TableDefinition definition, TableOptions options) throws SQLException {
        String schema = definition.id().schema();
        return sql.exists("SELECT 1 FROM information_schema.schemata WHERE schema_name = ?", schema)
                ? List.of(ddl.create(definition))
                : List.of("CREATE DATABASE IF NOT EXISTS " + Backticks.name(schema), ddl.create(definition));
    }

    @Override
    public List<String> alter(TargetTable table, Alteration alteration) throws SQLException {
        return alter(table, List.of(alteration));
    }

    @Override
    public List<String> alter(TargetTable table, List<Alteration> alterations) throws SQLException {
        return alterations.isEmpty() ? List.of() : ddl.alter(read(table.id()), alterations);
    }

    /** A failure ends the session, and with it the setting. */
    @Override
    public void execute(String statement) throws SQLException {
        sql.execute("SET lock_wait_timeout = " + DDL_WAIT_SECONDS);
        sql.execute(statement);
        sql.execute("SET lock_wait_timeout = DEFAULT");
    }

    @Override
    public boolean ddlCommits() {
        return true;
    }

    /** The server keeps a named lock until its session's last statement has ended, even if the client is gone. */
    @Override
    public void lockDdl(TableId table) throws SQLException {
        if (!sql.exists("SELECT 1 FROM DUAL WHERE GET_LOCK(?, ?) = 1", lockName(table), TURN_WAIT_SECONDS)) {
            throw new SQLTransientException(table + ": another task is still altering it", "55P03");
        }
    }

    @Override
    public void unlockDdl(TableId table) throws SQLException {
        sql.update("DO RELEASE_LOCK(?)", lockName(table));
    }

    /** A name has at most 64 characters. Two tables that share one only take turns. */
    private static String lockName(TableId table) {
        return "twinrow.ddl." + table.qualifiedName().toLowerCase(Locale.ROOT).hashCode();
    }
}

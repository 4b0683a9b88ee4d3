package io.twinrow.jdbc.dialect.postgres;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.notice.NewPartition;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.config.TableOptions;
import io.twinrow.jdbc.dialect.Catalog;
import io.twinrow.jdbc.dialect.Obstacles;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.schema.Alteration;
import io.twinrow.jdbc.schema.TableDefinition;
import io.twinrow.jdbc.schema.TableLogic;
import io.twinrow.jdbc.schema.TableLogic.Quieting;
import io.twinrow.jdbc.schema.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** PostgreSQL's catalog and DDL. */
public class PostgresCatalog implements Catalog {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresCatalog.class);

    /** A record's type name goes into DDL, so it must be nothing else. */
    private static final Pattern TYPE_NAME =
            Pattern.compile("(?:[\\w .$]|\"[^\"]*+\"|\\(-?\\d+(?:,-?\\d+)?\\)|\\[])++");

    /** Writers first, and the oldest of them, since a reader's lock holds up only DDL. */
    private static final String BLOCKERS = """
            SELECT CASE WHEN pid IS NULL THEN 'a prepared transaction' ELSE concat(
                     'process ', pid, ' of user ', usename, ' (', nullif(application_name, '') || ', ', coalesce(state, 'state hidden'),
                     ' since ' || date_trunc('second', xact_start), ')') END
            FROM (SELECT pid, bool_and(mode = 'AccessShareLock') AS reads FROM pg_locks, unnest(?::text[]) name
                  WHERE granted AND pid IS DISTINCT FROM pg_backend_pid()
                    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                    AND coalesce(pg_partition_root(relation), relation) = to_regclass(name)
                  GROUP BY pid) holder
            LEFT JOIN pg_stat_activity USING (pid) ORDER BY reads, xact_start LIMIT 3""";

    private static final String MISSING_GRANTS = """
            SELECT format('GRANT %s TO %I', privilege, current_user)
            FROM (SELECT ?::name AS schema, ?::name AS name) wanted
            LEFT JOIN pg_namespace n ON nspname = schema
            LEFT JOIN pg_class c ON relnamespace = n.oid AND relname = name,
            LATERAL (VALUES
              (format('CREATE ON DATABASE %I', current_database()),
               n.oid IS NOT NULL OR has_database_privilege(current_database(), 'CREATE')),
              (format('USAGE ON SCHEMA %I', schema), has_schema_privilege(n.oid, 'USAGE')),
              (format('CREATE ON SCHEMA %I', schema), c.oid IS NOT NULL OR has_schema_privilege(n.oid, 'CREATE')),
              (format('SELECT, INSERT, UPDATE, DELETE ON %I.%I', schema, name),
               (SELECT bool_and(has_table_privilege(c.oid, one)) FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) one))
            ) needed (privilege, held) WHERE NOT held""";

    private static final int MOST_REMEMBERED = 500;

    protected final Sql sql;
    private final Settings settings;
    private final PostgresLogic logic;
    private final Set<String> knownTypes = new HashSet<>();
    private final Map<TableId, PostgresTable> lately = new HashMap<>();

    PostgresCatalog(Sql sql, Settings settings, PostgresLogic logic) {
        this.sql = sql;
        this.settings = settings;
        this.logic = logic;
    }

    protected PostgresCatalog(PostgresCatalog base) {
        this(base.sql, base.settings, base.logic);
    }

    @Override
    public String defaultSchema() throws SQLException {
        return sql.texts("SELECT coalesce((array_remove(current_schemas(false), 'twinrow'))[1], 'public')")
                .get(0);
    }

    @Override
    public Optional<TargetTable> describe(TableId table) throws SQLException {
        Optional<PostgresTable> found = PostgresTable.read(sql, table);
        if (lately.size() >= MOST_REMEMBERED) {
            lately.clear();
        }
        lately.compute(table, (id, former) -> found.orElse(null));
        return found.map(PostgresTable::description);
    }

    /** All that is known of a table. Mostly it has just been described, and is not read again. */
    public PostgresTable detailsOf(TargetTable table) throws SQLException {
        PostgresTable last = lately.get(table.id());
        return last != null && last.description().withoutForeignKeys().equals(table.withoutForeignKeys())
                ? last
                : PostgresTable.read(sql, table.id()).orElseThrow(() -> Obstacles.missing(table.id()));
    }

    @Override
    public Optional<String> missingGrant(TableId table) throws SQLException {
        List<String> grants = sql.texts(MISSING_GRANTS, table.schema(), table.name());
        return grants.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", grants));
    }

    @Override
    public boolean hasRows(TableId table) throws SQLException {
        return sql.exists("SELECT FROM " + Quoting.name(table) + " LIMIT 1");
    }

    @Override
    public Set<String> capturingSources(TableId table) throws SQLException {
        return logic.capturingSources(table);
    }

    @Override
    public TableLogic logic(TableId table) throws SQLException {
        return logic.of(table);
    }

    @Override
    public Map<TableId, String> stamps(Collection<TableId> tables) throws SQLException {
        return logic.stamps(tables);
    }

    @Override
    public Quieting quieting() throws SQLException {
        return logic.quieting();
    }

    @Override
    public List<String> blockers(Collection<TableId> tables) throws SQLException {
        return sql.texts(BLOCKERS, (Object) tables.stream().map(Quoting::name).toArray(String[]::new));
    }

    @Override
    public List<String> create(TableDefinition definition, TableOptions options) throws SQLException {
        TableId id = definition.id();
        List<String> parts = new ArrayList<>();
        for (Column column : definition.columns()) {
            parts.add(define(id, column, !column.nullable()));
        }
        if (definition.key().trusted()) {
            parts.add("PRIMARY KEY (" + Quoting.names(definition.key().columns()) + ')');
        }
        String table = "CREATE TABLE " + Quoting.name(id) + " (" + String.join(", ", parts) + ')';
        return sql.exists("SELECT FROM pg_namespace WHERE nspname = ?::name", id.schema())
                ? List.of(table)
                : List.of("CREATE SCHEMA " + Quoting.name(id.schema()), table);
    }

    @Override
    public List<String> alter(TargetTable table, List<Alteration> alterations) throws SQLException {
        List<String> statements = new ArrayList<>();
        for (Alteration alteration : alterations) {
            statements.addAll(step(table.id(), alteration));
        }
        return statements;
    }

    private List<String> step(TableId id, Alteration alteration) throws SQLException {
        String alter = "ALTER TABLE " + Quoting.name(id);
        if (alteration instanceof Alteration.Add add) {
            Column column = add.column();
            String addition = alter + " ADD COLUMN " + define(id, column, !column.nullable() && column.fill() != null);
            return add.dropsDefault()
                    ? List.of(addition, alter + " ALTER COLUMN " + Quoting.name(column.name()) + " DROP DEFAULT")
                    : List.of(addition);
        }
        if (alteration instanceof Alteration.DropKey) {
            return sql
                    .texts(
                            "SELECT conname FROM pg_constraint WHERE conrelid = ?::regclass AND contype = 'p'",
                            Quoting.name(id))
                    .stream()
                    .map(key -> alter + " DROP CONSTRAINT " + Quoting.name(key))
                    .toList();
        }
        if (alteration instanceof Alteration.AddKey key) {
            return List.of(alter + " ADD PRIMARY KEY (" + Quoting.names(key.columns()) + ')');
        }
        if (alteration instanceof Alteration.Rename rename) {
            return List.of(
                    alter + " RENAME COLUMN " + Quoting.name(rename.from()) + " TO " + Quoting.name(rename.to()));
        }
        if (alteration instanceof Alteration.Widen widen) {
            return List.of(alter + " ALTER COLUMN "
                    + Quoting.name(widen.column().name()) + " TYPE " + typeOf(id, widen.column()));
        }
        if (alteration instanceof Alteration.Retype retype) {
            String name = Quoting.name(retype.column().name());
            String type = typeOf(id, retype.column());
            return List.of(alter + " ALTER COLUMN " + name + " DROP DEFAULT, ALTER COLUMN " + name + " TYPE " + type
                    + " USING " + name + "::text::" + type);
        }
        if (alteration instanceof Alteration.Relax relax) {
            return List.of(alter + " ALTER COLUMN " + Quoting.name(relax.column()) + " DROP NOT NULL");
        }
        var refill = (Alteration.Refill) alteration;
        String name = Quoting.name(refill.column().name());
        String stale = refill.stale() == null
                ? "num_nulls(" + name + ") = 1"
                : "concat(" + name + ") = " + Quoting.literal(refill.stale());
        return List.of("UPDATE " + Quoting.name(id) + " SET " + name + " = "
                + Quoting.literal(requireNonNull(refill.column().fill())) + " WHERE " + stale);
    }

    @Override
    public Optional<String> createPartition(TableId table, TableId source, NewPartition partition) throws SQLException {
        return new Partitioning(sql).create(table, source, partition);
    }

    /** DDL that waits for a lock holds up everyone behind it, so it gives way and is retried. */
    @Override
    public void execute(String ddl) throws SQLException {
        lately.clear();
        sql.execute("SET LOCAL lock_timeout = '2s'; " + ddl);
        settings.restore("lock_timeout");
    }

    @Override
    public boolean keepsTypes() {
        return true;
    }

    @Override
    public boolean ddlCommits() {
        return false;
    }

    private String define(TableId table, Column column, boolean notNull) throws SQLException {
        PostgresTable.requireShort(table, column.name());
        return Quoting.name(column.name())
                + ' '
                + typeOf(table, column)
                + (notNull ? " NOT NULL" : "")
                + (column.fill() == null ? "" : " DEFAULT " + Quoting.literal(column.fill()));
    }

    /** The source's type, or text where the target has no such type: text keeps every value. */
    private String typeOf(TableId table, Column column) throws SQLException {
        String type = column.sqlType();
        if (knownTypes.contains(type)
                || (TYPE_NAME.matcher(type).matches() && sql.exists("SELECT WHERE to_regtype(?) IS NOT NULL", type))) {
            knownTypes.add(type);
            return type;
        }
        LOG.warn("{}: the target has no type {}, so column {} is text", table, type, column.name());
        return "text";
    }
}

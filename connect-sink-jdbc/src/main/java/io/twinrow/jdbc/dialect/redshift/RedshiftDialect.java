package io.twinrow.jdbc.dialect.redshift;

import static java.util.Objects.requireNonNullElse;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Row;
import io.twinrow.common.config.Validation;
import io.twinrow.common.mark.WriteMark;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.config.Distribution;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.config.TableOptions;
import io.twinrow.jdbc.dialect.Engine;
import io.twinrow.jdbc.dialect.Faults;
import io.twinrow.jdbc.dialect.Handover;
import io.twinrow.jdbc.dialect.Replay;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.dialect.mapped.Inserter;
import io.twinrow.jdbc.dialect.portable.PortableDdl;
import io.twinrow.jdbc.dialect.portable.PortableDialect;
import io.twinrow.jdbc.dialect.portable.PortableEngine;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Redshift's SQL. It has no savepoints, row addresses or row locks, and enforces no key.
 *
 * <p>Invariant: a transaction that writes starts by locking one table, before any query has fixed its
 * snapshot. So all tasks take turns, and each sees all that the others have committed.
 */
public final class RedshiftDialect extends PortableDialect {
    private static final int LONGEST_NAME = 127;
    private static final int TURN_WAIT_SECONDS = 30;
    private static final long MOST_CHARACTERS = 2 << 20;

    /** A conflict between transactions, and a table that the snapshot lacks, have no state of their own. */
    private static final Pattern CONFLICT = Pattern.compile("ERROR: (1023|1018)\\b|Serializable isolation violation");

    private static final Faults FAULTS =
            failure -> CONFLICT.matcher(String.valueOf(failure.getMessage())).find() ? Faults.TRY_AGAIN : null;

    public static final Engine ENGINE = new PortableEngine(
            "redshift",
            "Amazon's redshift-jdbc42.jar",
            Map.of("ApplicationName", "twinrow"),
            url -> url,
            FAULTS,
            RedshiftDialect::new);

    private RedshiftDialect(Connection connection, SinkConfig config, Sql.Work<Connection> connector)
            throws SQLException {
        super(new Replay(connection, null, () -> takeTurn(connection, config)).sql(FAULTS), config, connector);
        sql.execute("SET timezone TO 'UTC'");
        sql.execute("SET extra_float_digits TO 2");
    }

    /** The lock keeps readers off too, so it is on the one table that the sink has no use for here. */
    private static boolean takeTurn(Connection connection, SinkConfig config) throws SQLException {
        connection.commit();
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(TURN_WAIT_SECONDS);
            return statement.execute("LOCK " + WriteMark.OWN_SCHEMA + ".\"sink_suspect"
                    + config.ownSuffix().replace("\"", "\"\"") + '"');
        }
    }

    @Override
    public String evidence() {
        return "Redshift. No real server has run this dialect, only a PostgreSQL in its place";
    }

    @Override
    public Handover handover() {
        return new RedshiftIdentities(this);
    }

    @Override
    public Set<Limit> limits() {
        return Set.of(Limit.UNENFORCED_KEYS, Limit.NO_RETYPE, Limit.NO_INTEGER_WIDENING);
    }

    /** The server folds ASCII even between quotes, and would cut a longer name. */
    @Override
    public String fold(String identifier) {
        if (identifier.getBytes(StandardCharsets.UTF_8).length > LONGEST_NAME) {
            throw new ReplicationException(
                    "The name " + identifier,
                    "it is longer than Redshift's " + LONGEST_NAME + " bytes",
                    "shorten it with table.name.format, or with io.twinrow.smt.MapColumns");
        }
        var folded = new StringBuilder();
        identifier.chars().forEach(c -> folded.append((char) (c < 128 ? Character.toLowerCase(c) : c)));
        return folded.toString();
    }

    @Override
    public String locking(String selectFrom, String where, boolean exclusive) {
        return selectFrom + where;
    }

    @Override
    protected String lockingAll(String table) {
        return "LOCK " + table;
    }

    @Override
    protected boolean needsAutoCommit(String ddl) {
        return ddl.matches("(?s)ALTER TABLE .* ALTER COLUMN .* TYPE VARCHAR\\(\\d+\\)");
    }

    @Override
    protected PortableDdl ddl() {
        return new RedshiftDdl(this);
    }

    @Override
    protected String defaultSchema() throws SQLException {
        return requireNonNullElse(sql.texts("SELECT current_schema()").get(0), "public");
    }

    @Override
    protected List<String> triggers(TableId table) {
        return List.of();
    }

    @Override
    public int longestOwnText() {
        return 16_000;
    }

    @Override
    protected int mostParameters() {
        return 30_000;
    }

    @Override
    public String anyRow(String fromWhere) {
        return "SELECT 1" + fromWhere + " LIMIT 1";
    }

    /** COPY cannot read from the client. */
    @Override
    protected int insert(Inserter inserter, List<Row> rows) throws SQLException {
        return inserter.inLists(rows, MOST_CHARACTERS, insert -> insert.update(sql));
    }

    @Override
    public void check(SinkConfig config, Validation validation) throws SQLException {
        super.check(config, validation);
        if (config.allTableOptions().stream()
                .map(TableOptions::distribution)
                .anyMatch(one -> one.columns().size() > 1 || one.limit() > 1)) {
            validation.reject(Distribution.COLUMNS, "Redshift distributes a table by one column only.");
        }
    }
}

package io.twinrow.jdbc.admin;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.admin.Counterpart;
import io.twinrow.common.admin.Difference;
import io.twinrow.common.admin.Finding;
import io.twinrow.common.admin.ForeignKey;
import io.twinrow.common.admin.Source;
import io.twinrow.common.admin.SourceTable;
import io.twinrow.common.admin.TableRows;
import io.twinrow.common.admin.Upstream;
import io.twinrow.common.change.Change;
import io.twinrow.common.change.Row;
import io.twinrow.common.config.Choice;
import io.twinrow.common.position.Position;
import io.twinrow.common.rows.PostgresRows;
import io.twinrow.common.rows.Results;
import io.twinrow.common.rows.Rows;
import io.twinrow.common.source.SnapshotMode;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.config.TableOptions;
import io.twinrow.jdbc.dialect.Dialect;
import io.twinrow.jdbc.dialect.Respelling;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.progress.TableStatus;
import io.twinrow.jdbc.progress.Twin;
import io.twinrow.jdbc.schema.Binding;
import io.twinrow.jdbc.schema.ForeignKeys;
import io.twinrow.jdbc.schema.OwnColumns;
import io.twinrow.jdbc.schema.RowKeys;
import io.twinrow.jdbc.schema.TableLogic;
import io.twinrow.jdbc.schema.TargetColumn;
import io.twinrow.jdbc.schema.TargetTable;
import io.twinrow.jdbc.target.JdbcTarget;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** A sink's database, through the sink's own dialect. Outside a repair, it holds no lock between reads. */
public final class TargetDatabase implements AutoCloseable {
    private final SinkConfig config;
    private final JdbcTarget jdbc;
    private final Connection connection;
    private final String defaultSchema;
    private final boolean isPostgres;
    private final boolean hasPostgresTypes;
    private @Nullable TargetDatabase aside;
    private @Nullable Set<Twin> begun;

    public TargetDatabase(SinkConfig config) throws SQLException {
        this.config = config;
        jdbc = JdbcTarget.open(config);
        connection = jdbc.sql().connection();
        defaultSchema = jdbc.catalog().defaultSchema();
        isPostgres = jdbc.dialect().isPostgres();
        hasPostgresTypes = connection instanceof PGConnection;
        connection.setAutoCommit(true);
        jdbc.dialect().serveCommand();
        jdbc.dialect().qualifyNames(true);
    }

    /** Where it is: its URL without any user, password or parameter. */
    public String description() {
        return describe(config.url());
    }

    public static String describe(String url) {
        return url.replaceFirst("(?s)^(jdbc:oracle:\\w+:).*@", "$1")
                .replaceFirst("(?s)^(jdbc:teradata://[^/]*).*", "$1")
                .replaceFirst("(?s)[?;].*", "")
                .replaceFirst("//.*@", "//");
    }

    /**
     * Where the sink would write a source's table.
     *
     * @param receivedTopic the topic after the sink's own transforms, and {@code specimen} a change after them
     */
    public Route route(String source, SourceTable table, String topic, String receivedTopic, Change specimen) {
        TableOptions options = config.optionsOf(table.id());
        TableId name = options.nameFormat().target(table.id(), receivedTopic, defaultSchema);
        return new Route(table, topic, specimen, Twin.of(source, table.id(), name), options);
    }

    /** Empty if the table does not exist. */
    public Optional<Counterpart> counterpart(Route route) throws SQLException {
        return find(route)
                .map(table -> new Counterpart(
                        table.id(),
                        table.finder(route.layout().columnNames())
                                .andThen(found -> found.map(column -> new Counterpart.Field(
                                        column.name(),
                                        column.access() == TargetColumn.Access.GENERATED,
                                        column.hasDefault())))));
    }

    /**
     * Fails, with the remedy, unless the target is meant to hold just this table's rows and has all its columns.
     *
     * @param shared whether other source tables are written to it
     */
    public TablePair pair(Route route, TableRows sourceRows, boolean shared) throws SQLException {
        TargetTable table = mirror(route, shared);
        Optional<String> policy = hiddenRows(table.id());
        if (policy.isPresent()) {
            throw new ReplicationException(
                    table.id(), "row security may hide some of its rows from the sink's user", "run " + policy.get());
        }
        List<TargetColumn> columns = new ArrayList<>();
        Function<String, Optional<TargetColumn>> twins =
                table.finder(route.layout().columnNames());
        for (Column column : route.layout().columns()) {
            columns.add(twins.apply(column.name()).orElseThrow(() -> lacks(table, column)));
        }
        Binding binding = route.bind(table);
        List<Integer> key = route.placesOf(binding, binding.keys().key());
        String deleted = route.options().deleteMode() == TableOptions.DeleteMode.SOFT
                ? table.find(OwnColumns.DELETED.name())
                        .orElseThrow(() -> lacks(table, OwnColumns.DELETED))
                        .name()
                : null;
        var shape = new RowShape(table, columns, binding.keys(), deleted, null, null, false);
        Rows sent = sourceRows.rows(route.table(), route.sourceColumns());
        return new TablePair(
                route, table, Expectation.of(sent, route.layout().columns(), this, shape), rows(shape), key);
    }

    /** Whether the source will copy the table, and the sink had applied nothing of it when this was first asked. */
    public boolean awaitsFirstCopy(Route route, SourceOptions source) throws SQLException {
        if (begun == null) {
            begun = applied(source.name()).keySet();
        }
        return source.snapshotMode() != SnapshotMode.NO_DATA && !begun.contains(route.twin());
    }

    /** False too of a table that is missing or closed. */
    public boolean isEmpty(Route route) throws SQLException {
        Optional<TargetTable> table = findOpen(route);
        return table.isPresent() && !jdbc.catalog().hasRows(table.get().id());
    }

    /**
     * Adds what keeps the sink from writing the table exactly and quickly.
     *
     * @param alone false if the opposite direction is checked too, so that {@link #twoWayPolicy} judges conflicts
     */
    public void check(Route route, Upstream upstream, boolean alone, List<Finding> findings, List<String> notes)
            throws SQLException {
        new TargetCheck(this, upstream, route, findings, notes).run(alone);
    }

    /**
     * The table's {@code on.conflict} once an opposite source has started here. Empty if the sink will refuse the table, which is
     * then among the findings.
     *
     * @param tracked whether that source stamps its rows with versions
     */
    public Optional<String> twoWayPolicy(Route route, boolean tracked, List<Finding> findings) {
        return ConflictPolicy.of(route, new TableLogic(List.of(), null, null, isPostgres, tracked), findings)
                .map(Choice::text);
    }

    /**
     * Adds the sequences of a two-way table that will give a value twice. A table that is missing or closed is passed over.
     *
     * @param outward leads from this database to the other, and {@code inward} back
     */
    public void checkSequences(Route inward, TargetDatabase other, Route outward, List<Finding> findings)
            throws SQLException {
        Optional<TargetTable> here = findOpen(inward);
        Optional<TargetTable> there = other.findOpen(outward);
        if (here.isPresent() && there.isPresent()) {
            new SequenceCheck(outward.table().id(), findings)
                    .run(
                            new SequenceCheck.Site(outward.twin().source(), this, here.get()),
                            new SequenceCheck.Site(inward.twin().source(), other, there.get()));
        }
    }

    /** Writes out for a reader the statement that would mend a difference. */
    public Function<Difference, String> statements(TablePair pair) {
        return new RepairStatements(pair, jdbc.dialect())::statement;
    }

    /** Changes nothing yet. */
    public TargetRepair repair(SourceOptions source, List<Route> routes) {
        return new TargetRepair(this, source, routes.stream().map(Route::twin).toList());
    }

    /** How far this source's changes have been applied, in each partition of each table. */
    public Map<Twin, List<Position>> applied(String source) throws SQLException {
        return jdbc.progress().marks(source);
    }

    /** At least those that lead from or to these routes' tables. None where the database always enforces them. */
    public List<ForeignKey> foreignKeys(List<Route> routes) throws SQLException {
        if (isPostgres) {
            return OrphanQueries.ofPostgres(jdbc.sql());
        }
        Set<ForeignKeys.Reference> references = new LinkedHashSet<>();
        for (Route route : routes) {
            find(route).ifPresent(table -> references.addAll(table.foreignKeys().all()));
        }
        return references.stream()
                .filter(reference -> !reference.childColumns().isEmpty())
                .map(reference -> OrphanQueries.of(reference, jdbc.dialect()))
                .toList();
    }

    /** The statement without which row security may hide some of the table's rows. */
    public Optional<String> hiddenRows(TableId table) throws SQLException {
        return hasPostgresTypes
                ? Optional.ofNullable(jdbc.catalog().logic(table).hiddenRows())
                : Optional.empty();
    }

    /** The rows of a query, as text, in bounded memory. */
    public Rows query(String sql) {
        if (hasPostgresTypes) {
            return visitor -> copyOut(sql, visitor);
        }
        return visitor -> transaction(() -> {
            jdbc.sql().stream(sql, Results::row, visitor::accept);
            return true;
        });
    }

    /** Not true of Greenplum. */
    public boolean isPostgres() {
        return isPostgres;
    }

    /** What the sink tells the target's readers of each table. */
    public Map<Twin, TableStatus> statuses() throws SQLException {
        return jdbc.statuses().all().stream().collect(Collectors.toMap(TableStatus::twin, status -> status));
    }

    public boolean sharesServerWith(Source source) throws SQLException {
        return isPostgres
                && source.server()
                        .equals(Optional.of(
                                jdbc.sql().texts(PostgresRows.SERVER_START).get(0)));
    }

    @Override
    public void close() {
        if (aside != null) {
            aside.close();
        }
        jdbc.close();
    }

    JdbcTarget jdbc() {
        return jdbc;
    }

    Optional<TargetTable> find(Route route) throws SQLException {
        return jdbc.catalog().find(route.targetName(), route.options());
    }

    /** All that a table holds, in all its columns. */
    Rows allRows(TargetTable table) throws SQLException {
        var noKeys = new RowKeys(new int[0], false, new int[0]);
        return rows(new RowShape(table, table.columns(), noKeys, null, null, null, false));
    }

    /** Whether the table's foreign keys are off for the sink's writes. Throws if the sink would refuse the table. */
    boolean isWrittenQuietly(TablePair pair) throws SQLException {
        return jdbc.catalog()
                .logic(pair.target().id())
                .isWrittenQuietly(
                        pair.target(), pair.route().options(), jdbc.catalog().quieting());
    }

    /** Runs the work in a transaction, and rolls back whatever it has not committed. */
    <T> T transaction(Sql.Work<T> work) throws SQLException {
        if (!connection.getAutoCommit()) {
            return work.run();
        }
        connection.setAutoCommit(false);
        try {
            return work.run();
        } finally {
            if (!connection.isClosed()) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
        }
    }

    /** True of Greenplum too. */
    boolean hasPostgresTypes() {
        return hasPostgresTypes;
    }

    /** PostgreSQL's run queries, and so get a connection that no scan occupies and whose errors end no transaction. */
    List<Respelling> respellings(RowShape shape) throws SQLException {
        if (hasPostgresTypes && aside == null) {
            aside = new TargetDatabase(config);
        }
        return (aside == null ? jdbc : aside.jdbc).dialect().respellings(shape);
    }

    Rows rows(RowShape shape) throws SQLException {
        Dialect dialect = jdbc.dialect();
        Rows scanned = visitor -> transaction(() -> {
            dialect.scan(shape, visitor::accept);
            return true;
        });
        if (!isPostgres) {
            return scanned;
        }
        String name = dialect.quote(shape.table().id());
        String kind = jdbc.sql()
                .texts("SELECT relkind FROM pg_class WHERE oid = ?::regclass", name)
                .get(0);
        String live =
                shape.deletedColumn() == null ? "" : " WHERE " + dialect.quote(shape.deletedColumn()) + " IS NOT TRUE";
        return new PostgresRows(
                scanned,
                this::copyOut,
                shape.columns().stream()
                        .map(column -> dialect.quote(column.name()))
                        .toList(),
                (kind.equals("r") ? "ONLY " : "") + name + live,
                kind.matches("[rp]") ? "xmin" : "0");
    }

    private void copyOut(String query, Consumer<Row> visitor) throws SQLException {
        jdbc.sql().scope().around(() -> {
            CopyOut copy = connection.unwrap(PGConnection.class).getCopyAPI().copyOut("COPY (" + query + ") TO STDOUT");
            return PostgresRows.readCopy(connection, copy::readFromCopy, copy.getFieldCount(), visitor);
        });
    }

    private Optional<TargetTable> findOpen(Route route) throws SQLException {
        Optional<TargetTable> table = find(route);
        boolean open = table.isPresent()
                && jdbc.catalog().missingGrant(table.get().id()).isEmpty()
                && hiddenRows(table.get().id()).isEmpty();
        return open ? table : Optional.empty();
    }

    private TargetTable mirror(Route route, boolean shared) throws SQLException {
        TableId name = route.targetName();
        if (route.options().deleteMode() == TableOptions.DeleteMode.HISTORY) {
            throw new ReplicationException(
                    name, "with delete.mode=history it holds changes, not rows", "leave it out with --table");
        }
        if (shared) {
            throw new ReplicationException(
                    name, "several source tables are written to it", "leave them out with --table");
        }
        return find(route)
                .orElseThrow(() -> new ReplicationException(
                        name, "the target table does not exist", "create it, or let the sink create it"));
    }

    private static ReplicationException lacks(TargetTable table, Column column) {
        return new ReplicationException(
                table.id(),
                "the target table lacks the column " + column.name(),
                "add it; 'twinrow check' prints the statement");
    }
}

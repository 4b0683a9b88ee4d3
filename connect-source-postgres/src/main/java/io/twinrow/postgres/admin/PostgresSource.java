package io.twinrow.postgres.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.admin.AdminException;
import io.twinrow.common.admin.OptionException;
import io.twinrow.common.admin.Source;
import io.twinrow.common.admin.SourceTable;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.mark.PublicationNote;
import io.twinrow.common.position.LogPoint;
import io.twinrow.common.position.Position;
import io.twinrow.common.rows.PostgresRows;
import io.twinrow.common.rows.Rows;
import io.twinrow.common.rows.ScreenedRows;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.Key;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.capture.IdleNames;
import io.twinrow.postgres.catalog.Catalog;
import io.twinrow.postgres.catalog.CatalogTable;
import io.twinrow.postgres.catalog.TablePlan;
import io.twinrow.postgres.copy.Snapshot;
import io.twinrow.postgres.copy.TableReader;
import io.twinrow.postgres.server.Errand;
import io.twinrow.postgres.server.Exclusions;
import io.twinrow.postgres.server.Finding;
import io.twinrow.postgres.server.Lsn;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Publication;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.server.Slot;
import io.twinrow.postgres.server.StrayBytes;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** A PostgreSQL database, through its connector's own session, catalog and snapshots. */
final class PostgresSource implements Source {
    private static final Duration SNAPSHOT_LIMIT = Duration.ofMinutes(1);

    private static final String LACK_OF_LOCKS = """
            SELECT * FROM (
                SELECT ?::int + count(*) AS needed,
                    current_setting('max_locks_per_transaction')::int * current_setting('max_connections')::int AS room
                FROM pg_index WHERE indrelid = ANY (?::oid[])) locks WHERE needed > room""";

    private final PostgresSourceConfig config;
    private final Session session;
    private final Map<TableId, TablePlan> plans = new HashMap<>();
    private final Map<TableId, Layout> clearLayouts = new HashMap<>();

    private PostgresSource(PostgresSourceConfig config, Session session) {
        this.config = config;
        this.session = session;
    }

    static Source open(Map<String, String> properties) {
        var config = new PostgresSourceConfig(properties);
        try {
            Session session = Session.open(config);
            session.waitWithoutLimit();
            return new PostgresSource(config, session);
        } catch (SQLException e) {
            Finding finding = Finding.of(e, config);
            throw new OptionException(finding.option(), finding.message(), e);
        }
    }

    @Override
    public SourceOptions options() {
        return config.options();
    }

    @Override
    public SourceId id() {
        return config.sourceId();
    }

    @Override
    public String description() {
        return "PostgreSQL " + config.getString(SourceOptions.HOSTNAME) + ":" + config.getInt(SourceOptions.PORT) + "/"
                + id().database();
    }

    @Override
    public List<SourceTable> tables() throws SQLException {
        var catalog = new Catalog(session, config);
        Finding.refuse(new IdleNames(session, config)
                .unexcused().stream()
                        .filter(finding -> finding.option().equals(SourceOptions.TABLE_INCLUDE_LIST))
                        .toList());
        if (!options().screening().isEmpty()) {
            Finding.refuse(Exclusions.findings(session, config, catalog.names().values()));
        }
        List<SourceTable> tables = new ArrayList<>();
        for (CatalogTable table : catalog.captured()) {
            TablePlan plan = catalog.plan(table);
            plans.put(table.id(), plan);
            Layout clear = plan.layout(catalog.types());
            clearLayouts.put(table.id(), clear);

            tables.add(new SourceTable(
                    options().screening().layoutOf(clear), plan.keyChoice(), identity(table), false, warnings(table)));
        }
        return tables;
    }

    private List<String> warnings(CatalogTable table) throws SQLException {
        List<String> warnings = new ArrayList<>();
        if (!table.unsent().isEmpty()) {
            warnings.add("The server does not send its generated columns " + table.unsent() + ".");
        }
        if (table.partitioned()) {
            warnings.addAll(session.query(
                    LACK_OF_LOCKS,
                    row ->
                            ("Reading it whole takes %s locks, and the server has room for %s. Raise max_locks_per_transaction, at the"
                                            + " target too if that has the same partitions.")
                                    .formatted(row.getString(1), row.getString(2)),
                    table.oids().size(),
                    table.oids()));
        }
        return warnings;
    }

    @Override
    public Rows rows(SourceTable table, List<String> columns) {
        return rows(session, table, columns);
    }

    @Override
    public Optional<LogMark> markLog() throws SQLException {
        Optional<Long> generation = generation();
        if (generation.isEmpty() && config.streams()) {
            return Optional.empty();
        }
        long lsn = session.currentLsn();
        Optional<Position> end = generation.map(fixed -> LogPoint.of(fixed, lsn).copied(0));
        return Optional.of(new LogMark() {
            @Override
            public boolean isBefore(Position position) {
                return end.filter(position::isAfter).isPresent();
            }

            @Override
            public Optional<Position> position() {
                return end;
            }

            @Override
            public Object reader() throws SQLException {
                return session.query(
                        "SELECT least(r.sent_lsn, ?::pg_lsn)::text FROM pg_replication_slots s JOIN pg_stat_replication r ON r.pid = s.active_pid WHERE s.slot_name = ?",
                        row -> row.getString(1),
                        Lsn.format(lsn),
                        config.slotName());
            }
        });
    }

    @Override
    public boolean canFreeze() throws SQLException {
        return generation().isPresent();
    }

    @Override
    public Frozen freeze(List<SourceTable> tables) throws SQLException {
        long generation =
                generation().orElseThrow(() -> new AdminException("The source's slot has just gone. Try again."));
        Errand<Snapshot> errand =
                Snapshot.take(config, tables.stream().map(this::published).toList());

        try {
            Snapshot snapshot = errand.await(SNAPSHOT_LIMIT.toMillis())
                    .orElseThrow(() ->
                            new AdminException("The source has had a transaction open for " + SNAPSHOT_LIMIT.toSeconds()
                                    + " s, and a snapshot must wait for it. Try again once it has ended."));
            if (snapshot.tables().size() < tables.size()) {
                throw new AdminException("A source table is being altered or truncated. Try again once that is done.");
            }
            return new AtSnapshot(
                    errand, snapshot, LogPoint.of(generation, snapshot.lsn()).copied(0));
        } catch (SQLException | RuntimeException e) {
            errand.close();
            throw e;
        }
    }

    @Override
    public Optional<String> server() throws SQLException {
        return Optional.of(session.text(PostgresRows.SERVER_START));
    }

    @Override
    public void close() {
        session.close();
    }

    /** The generation of the positions that the connector sends, if it has a slot. */
    private Optional<Long> generation() throws SQLException {
        if (!config.streams() || Slot.find(session, config.slotName()).isEmpty()) {
            return Optional.empty();
        }
        return Publication.find(session, config.publicationName())
                .flatMap(publication -> PublicationNote.parse(publication.comment()))
                .map(PublicationNote::generation);
    }

    private Rows rows(Session reader, SourceTable table, List<String> columns) {
        Rows rows = ScreenedRows.of(
                options().screening(),
                requireNonNull(clearLayouts.get(table.id())),
                columns,
                read -> storedRows(reader, table, read));
        return !options().screening().isEmpty() ? discreet(rows) : rows;
    }

    private Rows discreet(Rows rows) {
        return visitor -> {
            try {
                rows.forEach(visitor);
            } catch (SQLException e) {
                throw StrayBytes.discreet(e, options());
            }
        };
    }

    private Rows storedRows(Session reader, SourceTable table, List<String> columns) {
        String from = (plan(table).table().partitioned() ? "" : "ONLY ") + Session.quote(table.id());
        Layout whole = table.layout();
        var layout = Layout.withFullImage(
                table.id(),
                columns.stream()
                        .map(name -> whole.columns().get(whole.indexOf(name)))
                        .toList(),
                Key.WHOLE_ROW);
        Rows copied = visitor -> {
            TableReader rows = TableReader.of(reader, plan(table).table(), layout);
            try {
                for (Row row = rows.next(); row != null; row = rows.next()) {
                    visitor.accept(row);
                }
            } catch (RuntimeException e) {
                reader.abort(); // Any other use of it would wait for this COPY to end.
                throw e;
            }
        };
        return new PostgresRows(
                copied,
                (sql, visitor) -> query(reader.connection(), sql, visitor),
                columns.stream().map(Session::quote).toList(),
                from,
                "xmin");
    }

    private static void query(Connection connection, String sql, Consumer<Row> visitor) throws SQLException {
        CopyOut copy = connection.unwrap(PGConnection.class).getCopyAPI().copyOut("COPY (" + sql + ") TO STDOUT");
        PostgresRows.readCopy(connection, copy::readFromCopy, copy.getFieldCount(), visitor);
    }

    // The rows of a partition that is not yet published will be sent later, whatever a snapshot holds.
    private CatalogTable published(SourceTable table) {
        CatalogTable found = plan(table).table();
        if (found.membership() == 0 && found.leaves().stream().anyMatch(leaf -> leaf.membership() == 0)) {
            throw new ReplicationException(
                    table.id(),
                    "the source has yet to publish it, or one of its partitions",
                    "let the source connector run, then try again");
        }
        return found;
    }

    private TablePlan plan(SourceTable table) {
        return requireNonNull(plans.get(table.id()));
    }

    private static String identity(CatalogTable table) {
        return table.leaves().stream()
                .map(leaf -> leaf.fullIdentity()
                        ? "full"
                        : leaf.identity().isEmpty() ? "none" : "(" + String.join(", ", leaf.identity()) + ")")
                .distinct()
                .collect(joining(" or ", "replica identity ", ""));
    }

    private final class AtSnapshot implements Frozen {
        private final Errand<Snapshot> errand;
        private final Snapshot snapshot;
        private final Position position;

        AtSnapshot(Errand<Snapshot> errand, Snapshot snapshot, Position position) {
            this.errand = errand;
            this.snapshot = snapshot;
            this.position = position;
        }

        @Override
        public Position position() {
            return position;
        }

        @Override
        public boolean gaveWay() {
            return snapshot.courtesy().gaveWay().isPresent();
        }

        @Override
        public Rows rows(SourceTable table, List<String> columns) {
            return PostgresSource.this.rows(snapshot.session(), table, columns);
        }

        @Override
        public void close() {
            errand.close();
        }
    }
}

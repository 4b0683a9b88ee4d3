package io.twinrow.postgres.capture;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.lifecycle.SourceOffset;
import io.twinrow.common.mark.PublicationNote;
import io.twinrow.common.source.SnapshotMode;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.TableId;
import io.twinrow.common.task.HoldOptions;
import io.twinrow.postgres.catalog.Catalog;
import io.twinrow.postgres.catalog.CatalogTable;
import io.twinrow.postgres.catalog.TablePlan;
import io.twinrow.postgres.server.Finding;
import io.twinrow.postgres.server.Handover;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Provider;
import io.twinrow.postgres.server.Publication;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.server.Slot;
import io.twinrow.postgres.state.Comment;
import io.twinrow.postgres.tracking.Tracking;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Finds what would keep a source from starting. It changes nothing. */
public final class Preflight {
    private static final int OLDEST_VERSION = 14;
    private static final int MOST_PARTITIONS = 5_000;

    private final Session session;
    private final PostgresSourceConfig config;
    private final String user;
    private final List<Finding> findings = new ArrayList<>();

    private Preflight(Session session, PostgresSourceConfig config) {
        this.session = session;
        this.config = config;
        user = Session.quote(config.getString(SourceOptions.USER));
    }

    /** Connects, and checks the server, the options that name tables, and each captured table. */
    public static List<Finding> run(PostgresSourceConfig config) {
        try (Session session = Session.open(config)) {
            return run(session, config, true);
        } catch (SQLException e) {
            return List.of(Finding.of(e, config));
        }
    }

    /** The same, less the tables that a source which has begun would hold or has lost: none must block every new config. */
    public static List<Finding> refusals(PostgresSourceConfig config) {
        try (Session session = Session.open(config)) {
            return run(session, config, !hasBegun(session, config), new IdleNames(session, config).unexcused());
        } catch (SQLException e) {
            return List.of(Finding.of(e, config));
        }
    }

    static boolean hasBegun(Session session, PostgresSourceConfig config) throws SQLException {
        return Publication.find(session, config.publicationName())
                .flatMap(Comment::of)
                .filter(comment -> comment.start() != 0 || comment.again())
                .isPresent();
    }

    /** Unless it is a first start, a table's obstacle counts only where the table cannot be held. */
    static List<Finding> run(Session session, PostgresSourceConfig config, boolean first) throws SQLException {
        return run(session, config, first, new IdleNames(session, config).all());
    }

    private static List<Finding> run(Session session, PostgresSourceConfig config, boolean first, List<Finding> idle)
            throws SQLException {
        var preflight = new Preflight(session, config);
        if (session.majorVersion() < OLDEST_VERSION) {
            return List.of(new Finding(
                    SourceOptions.HOSTNAME,
                    "The server",
                    "it runs PostgreSQL " + session.majorVersion(),
                    "upgrade it to " + OLDEST_VERSION + " or later"));
        }
        if (config.streams()) {
            preflight.checkServer();
            preflight.checkPublicationAndSlot();
        }
        preflight.findings.addAll(idle);
        preflight.checkTables(first
                || !config.options().holds().holdsFaults()
                || config.options().snapshotMode() == SnapshotMode.NO_DATA);
        preflight.findings.addAll(Tracking.findings(session, config));
        return preflight.findings;
    }

    private void checkServer() throws SQLException {
        if (session.test("SELECT pg_is_in_recovery()")) {
            add(SourceOptions.HOSTNAME, "The server", "it is a standby", "connect to the primary");
        }
        String level = session.text("SHOW wal_level");
        if (!level.equals("logical")) {
            add(
                    SourceOptions.HOSTNAME,
                    "The server",
                    "its wal_level is " + level,
                    Provider.of(session).enableDecoding());
        }
        try {
            Session.openForReplication(config).close();
        } catch (SQLException e) {
            if (!"42501".equals(e.getSQLState())) {
                throw e;
            }
            add(
                    SourceOptions.USER,
                    "Role " + user,
                    "it may not stream changes",
                    Provider.of(session).allowStreaming(user));
        }
    }

    private void checkPublicationAndSlot() throws SQLException {
        String name = config.publicationName();
        Optional<Publication> publication = Publication.find(session, name);
        Optional<PublicationNote> note = publication.flatMap(found -> PublicationNote.parse(found.comment()));
        if (publication.isPresent()) {
            checkPublication(publication.get(), note);
        } else if (!session.test("SELECT has_database_privilege(current_database(), 'CREATE')")) {
            add(
                    SourceOptions.USER,
                    "Role " + user,
                    "it may not create publication " + name,
                    "run GRANT CREATE ON DATABASE " + Session.quote(config.getString(SourceOptions.DBNAME)) + " TO "
                            + user + ';');
        }
        String subject = "Slot " + config.slotName();
        Optional<Slot> slot = Slot.find(session, config.slotName());
        if (slot.isPresent()
                && !(slot.get().usable() && note.map(PublicationNote::slot).equals(Optional.of(config.slotName())))) {
            add(
                    PostgresSourceConfig.SLOT_NAME,
                    subject,
                    "it exists, but publication " + name + " does not name it as this source's",
                    "set another slot.name; or, if nothing needs it, run SELECT pg_drop_replication_slot("
                            + Session.literal(config.slotName()) + ");");
        }
        if (slot.isEmpty()
                && session.test(
                        "SELECT count(*) + 1 > current_setting('max_replication_slots')::int FROM pg_replication_slots")) {
            add(
                    PostgresSourceConfig.SLOT_NAME,
                    subject,
                    "the server has no room for it",
                    Provider.of(session).change("raise max_replication_slots"));
        }
    }

    private void checkPublication(Publication publication, Optional<PublicationNote> note) throws SQLException {
        String name = config.publicationName();
        String subject = "Publication " + name;
        String option = PostgresSourceConfig.PUBLICATION_NAME;
        if (note.isEmpty()) {
            boolean hasOtherTables = Publication.members(session, name).size() > capturedMembers();
            Optional<Finding> refusal = Handover.refusal(session, config, publication, hasOtherTables);
            if (refusal.isPresent()) {
                findings.add(refusal.get());
                return;
            }
        }
        if (!publication.owned()) {
            add(
                    option,
                    subject,
                    user + " does not own it",
                    "run ALTER PUBLICATION " + Session.quote(name) + " OWNER TO " + user + ';');
        }
        if (note.isPresent() && !note.get().source().equals(config.options().name())) {
            add(
                    option,
                    subject,
                    "it belongs to source " + note.get().source(),
                    "set another publication.name and slot.name");
        }
        if (note.isPresent() && !publication.plain()) {
            findings.add(Handover.notOurs(name));
        }
    }

    private long capturedMembers() throws SQLException {
        return new Catalog(session, config)
                .captured().stream()
                        .mapToLong(table -> (table.partitioned() && table.membership() != 0 ? 1 : 0)
                                + table.leaves().stream()
                                        .filter(leaf -> leaf.membership() != 0)
                                        .count())
                        .sum();
    }

    private void checkTables(boolean each) throws SQLException {
        var catalog = new Catalog(session, config);
        SourceOptions options = config.options();
        Collection<TableId> all = catalog.names().values();
        long selected = all.stream().filter(options.filter()::captures).count();
        Optional<String> excess = SourceOffset.whyTooMany(selected);
        if (each && excess.isPresent()) {
            add(SourceOptions.TABLE_INCLUDE_LIST, "Source " + options.name(), excess.get(), SourceOffset.SPLIT_TABLES);
            return;
        }
        List<CatalogTable> tables = catalog.captured();
        if (!options.holds().paused().isEmpty()) {
            options.whyNoCopyRestores()
                    .ifPresent(why -> add(
                            HoldOptions.TABLES_PAUSED,
                            "Source " + options.name(),
                            "a paused table needs a copy to resume, and none can restore its target, since " + why,
                            "pause the table in the sink instead"));
        }
        for (CatalogTable table : tables) {
            if (options.holds().pauses(table.id())) {
                continue;
            }
            if (each && table.leaves().size() > MOST_PARTITIONS) {
                add(
                        SourceOptions.TABLE_INCLUDE_LIST,
                        table.id(),
                        "it has " + table.leaves().size() + " partitions, and a table may have " + MOST_PARTITIONS,
                        "merge or detach some, or exclude the table");
                continue;
            }
            try {
                TablePlan plan = catalog.plan(table);
                if (each) {
                    Screens.finding(options.screening(), catalog, table).ifPresent(findings::add);
                    findings.addAll(plan.findings());
                    findings.addAll(plan.missingGrants());
                }
            } catch (ReplicationException e) {
                add(SourceOptions.MESSAGE_KEY_COLUMNS, table.id(), e.problem(), e.remedy());
            }
        }
    }

    private void add(String option, Object subject, String cause, String remedy) {
        findings.add(new Finding(option, subject, cause, remedy));
    }
}

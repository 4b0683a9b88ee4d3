package io.twinrow.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.embedded.EmbeddedPostgres;
import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.BackgroundWriter;
import io.twinrow.system.harness.MariaDbRows;
import io.twinrow.system.harness.Multisets;
import io.twinrow.system.harness.Wholesaler;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.management.openmbean.CompositeData;

/** Judges a quiet estate by SQL of its own. */
final class Judge {
    private static final long MOST_HEAP = 128 << 20;
    private static final int MOST_SESSIONS = 40;

    /** A row for each table and partition of a sink, or for each live row of two sites. */
    private static final int MOST_OWN_ROWS = 200;

    private static final String STAGING_TABLES =
            "SELECT table_name FROM information_schema.tables WHERE table_schema = 'twinrow' AND table_name LIKE 'copy%'";

    private static final String LAST_WRITE =
            "INSERT INTO stock VALUES (%d, clock_timestamp()::text) ON CONFLICT (id) DO UPDATE SET note = excluded.note";
    private static final String HASH = "left(encode(hmac(email::text, '" + Estate.SECRET + "', 'sha256'), 'hex'), 32)";

    private final Estate estate;
    private final Map<String, Long> sizes = new TreeMap<>();

    private final Map<Flow, Set<String>> firstCopies = new HashMap<>();

    Judge(Estate estate) {
        this.estate = estate;
    }

    void awaitNewPipelinesExact() {
        awaitExact(estate.shop, Wholesaler.TABLES);
        awaitExact(estate.churn, estate.tables.stream().map(table -> table.name).toList());
        awaitReport(
                "SELECT id, " + HASH + ", balance FROM customers WHERE " + estate.filter(),
                "SELECT id, email, balance FROM customers");
        for (String query :
                List.of("SELECT id, customer, taken_by, state FROM orders", "SELECT customer, what FROM audit")) {
            awaitReport(query, query);
        }
        estate.awaitPulse();
        requireNoNewCopy(estate.shop);
    }

    void judge() {
        awaitNewPipelinesExact();
        awaitExact(estate.upgraded, Applications.UPGRADED_TABLES);
        // Rows that came and went leave the tables equal while their changes are still on the way.
        estate.east.origin().execute(LAST_WRITE.formatted(100));
        estate.west.origin().execute(LAST_WRITE.formatted(101));
        awaitExact(estate.east, List.of("stock"));
        List.of(estate.upgraded, estate.east, estate.west).forEach(this::requireNoNewCopy);
        estate.await(
                "MariaDB's staging tables to go",
                () -> inMariaDb(STAGING_TABLES).isEmpty());
        List.of(estate.east, estate.west).forEach(this::awaitTombstonesPurged);
        estate.flows.forEach(this::awaitLogReleased);
        List.of(estate.shop, estate.churn, estate.upgraded, estate.east, estate.west)
                .forEach(this::judgeOwnTables);
        for (Flow flow : List.of(estate.shop, estate.churn, estate.upgraded)) {
            assertThat(flow.target().query("TABLE twinrow.conflict"))
                    .as("conflicts with no other writer")
                    .isEmpty();
        }
        for (EmbeddedPostgres server : List.of(estate.source.primary(), estate.target, estate.old.server())) {
            bound(
                    "sessions",
                    server.database("postgres").count("pg_stat_activity WHERE application_name LIKE 'twinrow%'"),
                    MOST_SESSIONS);
        }
        bound("heap", heapAfterCollection(), MOST_HEAP);
        estate.assertHealthy();
        assertThat(estate.worker.log().lines().filter(line -> line.contains("Task is being killed")))
                .as("failed tasks that a restart has hidden")
                .isEmpty();
    }

    /** The most that each has been. */
    Map<String, Long> sizes() {
        return sizes;
    }

    /** A copy would hide a wrong row. */
    private void requireNoNewCopy(Flow flow) {
        Set<String> copies = estate.worker.copiesBegunBy(flow.source()).collect(Collectors.toSet());
        assertThat(copies)
                .as("copies by " + flow.source().name())
                .isEqualTo(firstCopies.computeIfAbsent(flow, first -> copies));
    }

    private void awaitExact(Flow flow, List<String> tables) {
        for (String table : tables) {
            String query = Multisets.selectAll(flow.origin(), table);
            Await.until(
                    () -> table + " in " + flow.target() + ": "
                            + Multisets.difference(flow.origin(), query, flow.target(), query) + '\n'
                            + flow.target()
                                    .query(
                                            "SELECT source_table, state, reason FROM twinrow.table_status WHERE state <> 'streaming'"),
                    () -> {
                        flow.assertHealthy();
                        return Multisets.equal(flow.origin(), query, flow.target(), query);
                    });
        }
    }

    private void awaitReport(String sourceQuery, String targetQuery) {
        List<String> expected = estate.report.origin().query(sourceQuery).stream()
                .map(List::toString)
                .sorted()
                .toList();
        estate.await("MariaDB to match " + sourceQuery, () -> expected.equals(inMariaDb(targetQuery)));
    }

    /** Null if the table is not there yet. */
    private List<String> inMariaDb(String query) {
        try {
            return MariaDbRows.of(Estate.REPORT, query);
        } catch (SQLException e) {
            BackgroundWriter.tolerate(e, "42S02");
            return null;
        }
    }

    /** Lets their 30 days pass. A source purges when it starts. */
    private void awaitTombstonesPurged(Flow flow) {
        String tombstones = "twinrow.row_version WHERE deleted";
        assertThat(flow.origin().count(tombstones)).as("tombstones to purge").isPositive();
        flow.origin()
                .execute("UPDATE twinrow.row_version SET stamped_at = stamped_at - 31 * 86400e6::bigint WHERE deleted");
        flow.source().set("conflict.tombstone.days", 30).restart();
        estate.await("the purge in " + flow.origin(), () -> flow.origin().count(tombstones) == 0);
    }

    private void awaitLogReleased(Flow flow) {
        String now = flow.origin().value("SELECT pg_logical_emit_message(true, 'soak', '')");
        String slot = "pg_replication_slots WHERE slot_name = 'twinrow_%s' AND confirmed_flush_lsn >= '%s'"
                .formatted(flow.source().config().get("topic.prefix"), now);
        estate.await(
                flow.source().name() + " to release its log",
                () -> flow.origin().count(slot) == 1);
    }

    private void judgeOwnTables(Flow flow) {
        String own = "pg_tables WHERE schemaname = 'twinrow'";
        estate.await(
                "the staging tables of " + flow.target() + " to go",
                () -> flow.target().count(own + " AND tablename LIKE 'copy%'") == 0);
        // Conflicts are a record for the user to clear.
        for (String table : flow.target().column("SELECT tablename FROM " + own + " AND tablename <> 'conflict'")) {
            bound("own rows", flow.target().count("twinrow." + table), MOST_OWN_ROWS);
        }
    }

    private long heapAfterCollection() {
        estate.worker.collectGarbage();
        var usage = (CompositeData) estate.worker
                .mbeans("java.lang:type=Memory")
                .values()
                .iterator()
                .next()
                .get("HeapMemoryUsage");
        return (Long) usage.get("used");
    }

    private void bound(String what, long size, long most) {
        assertThat(sizes.merge(what, size, Math::max)).as(what).isLessThanOrEqualTo(most);
    }
}

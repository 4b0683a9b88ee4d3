package io.twinrow.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.twinrow.embedded.Database;
import io.twinrow.embedded.EmbeddedPostgres;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A second server with the first one's files and slot takes its place: a real standby, or a restore. */
@Tag("slow")
class FailoverTest {
    private final EmbeddedPostgres primary = EmbeddedPostgres.start(Path.of("target", "primary.log"));
    private final Rig rig = new Rig(primary.createDatabase());
    private EmbeddedPostgres second;
    private Database secondDb;

    @BeforeEach
    void copyTheServer() {
        rig.sql("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (0)").startAndSync();
        // The task goes on, since each start leaves a mark in the database that would give an older copy away.
        rig.until(
                "the server is down",
                CompletableFuture.runAsync(primary::stop, work -> new Thread(work).start())::isDone);
        second = primary.copy(Path.of("target", "second.log"));
        secondDb = second.database(rig.db.name());
        primary.start();
    }

    @AfterEach
    void stop() {
        rig.stop();
        primary.close();
        second.close();
    }

    @Test
    void goesOnAfterThePromotionOfAStandbyThatHadEverything() {
        second.startAsStandbyOf(primary);
        insert(rig.db, 1, 2000);
        rig.awaitExact("t").stop();
        primary.stop(); // It waits until the standby has the whole log.
        secondDb.execute("SELECT pg_promote()");
        insert(secondDb, 3000, 3001);

        rig.moveTo(secondDb)
                .start()
                .awaitExact("t")
                .restart()
                .sql("DELETE FROM t WHERE id < 5")
                .awaitExact("t");
        assertThat(rig.operations("t")).startsWith("rc").doesNotContain("t");
        assertThat(rig.twin.repeats()).isZero();
    }

    @Test
    void stopsAfterThePromotionOfAStandbyThatWasBehind() {
        second.startAsStandbyOf(primary);
        secondDb.execute("ALTER SYSTEM SET primary_conninfo = ''");
        second.restart();
        insert(rig.db, 1, 2000);
        rig.awaitExact("t").stop();
        primary.crash();
        secondDb.execute("SELECT pg_promote()");
        insert(secondDb, 3000, 9000); // Its log is now the longer one.

        assertThat(rig.moveTo(secondDb).failure()).contains("timeline 2 left timeline 1", "failover", "/offsets");
        assertThat(rig.failure()).contains("timeline 2 left timeline 1");
        rig.reset().awaitExact("t");
    }

    @Test
    void stopsIfItsWorkerWasKilledInTheSameOutage() {
        second.startAsStandbyOf(primary);
        rig.sync().storesOffsets = false;
        String stored = rig.db.value("SELECT pg_current_wal_lsn()");
        rig.until(
                "the standby has all that the offset covers",
                () -> secondDb.value("SELECT pg_last_wal_replay_lsn() >= '" + stored + "'")
                        .equals("t"));
        secondDb.execute("ALTER SYSTEM SET primary_conninfo = ''");
        second.restart();
        insert(rig.db, 1, 20);
        rig.awaitExact("t");
        primary.crash();
        rig.stop().storesOffsets = true;
        secondDb.execute("SELECT pg_promote()");

        assertThat(rig.moveTo(secondDb).failure()).contains("ended in the same outage", "lineage", "/offsets");

        rig.reset().awaitExact("t");
    }

    @Test
    void theOffsetFollowsAReloadThatMakesThePrimaryWaitForItsStandbyOrNot() {
        assumeThat(rig.db.count("pg_settings WHERE name = 'synchronized_standby_slots'"))
                .isOne();
        rig.sql("SELECT pg_create_physical_replication_slot('standby', true)");
        second.startAsStandbyOf(primary);
        secondDb.execute("ALTER SYSTEM SET primary_slot_name = standby", "SELECT pg_reload_conf()");
        rig.sync();

        for (String slots : List.of("standby", "")) {
            String complete = " " + !slots.isEmpty();
            rig.sql("ALTER SYSTEM SET synchronized_standby_slots = '" + slots + "'", "SELECT pg_reload_conf()");
            rig.until("the offset says" + complete, () -> ((String) rig.stored.get("lineage")).endsWith(complete));
        }
    }

    @Test
    void goesOnIfItsTaskOutlivedThePrimary() {
        second.startAsStandbyOf(primary);
        insert(rig.db, 1, 20);
        rig.awaitExact("t")
                .until(
                        "the server is down",
                        CompletableFuture.runAsync(primary::stop, work -> new Thread(work).start())::isDone);
        rig.until("the offset says so", () -> ((String) rig.stored.get("lineage")).endsWith("true"))
                .stop();
        secondDb.execute("SELECT pg_promote()");
        insert(secondDb, 3000, 3001);

        rig.moveTo(secondDb).start().awaitExact("t");
    }

    @Test
    void stopsAfterARestoreThatKeptTheSlotAndTheTimeline() {
        insert(rig.db, 1, 20);
        rig.awaitExact("t").stop();
        second.start();
        insert(secondDb, 3000, 9000);

        assertThat(rig.moveTo(secondDb).failure()).contains("not the one that the source has read", "restored");
        rig.reset().awaitExact("t");
    }

    @Test
    void anOffsetWithoutALineageOpensAndGainsOne() {
        rig.awaitExact("t").stop().stored = new HashMap<>(rig.stored);
        rig.stored.remove("lineage");

        rig.sql("INSERT INTO t VALUES (1)").start().awaitExact("t");
        assertThat(rig.operations("t")).isEqualTo("rc");
        assertThat((String) rig.stored.get("lineage")).startsWith("1 ");
    }

    private static void insert(Database db, int from, int to) {
        db.execute("DO $$ BEGIN FOR id IN %d..%d LOOP INSERT INTO t VALUES (id); COMMIT; END LOOP; END $$"
                .formatted(from, to));
    }
}

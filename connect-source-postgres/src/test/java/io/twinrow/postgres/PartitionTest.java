package io.twinrow.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.common.change.Operation;
import io.twinrow.common.position.Epoch;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionTest {
    private static final String KEY = ", PRIMARY KEY (n)";

    @AutoClose
    final Rig rig = new Rig().set("table.include.list", "public.t").set("replica.identity.autoset", "true");

    /** The second partition has its columns in another order, and partitions of its own. */
    private Rig create(boolean keyed) {
        return rig.sql("CREATE TABLE t (n int NOT NULL, v text" + (keyed ? KEY : "") + ") PARTITION BY RANGE (n)", """
                CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10);
                CREATE TABLE t2 (v text, n int NOT NULL) PARTITION BY RANGE (n);
                CREATE TABLE t2a PARTITION OF t2 FOR VALUES FROM (10) TO (20);
                ALTER TABLE t ATTACH PARTITION t2 FOR VALUES FROM (10) TO (20);
                INSERT INTO t VALUES (1, 'a'), (2, 'b'), (11, 'c')""");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void changesComeUnderTheRootsName(boolean keyed) {
        create(keyed)
                .startAndSync()
                .sql("UPDATE t SET v = 'x'; UPDATE t SET n = 12 WHERE n = 1; DELETE FROM t WHERE n = 11")
                .awaitExact("t");
        rig.sql("ALTER TABLE t ADD w int DEFAULT 3", "DELETE FROM t WHERE n = 12")
                .awaitExact("t");
        rig.sql("TRUNCATE t", "INSERT INTO t VALUES (15)").awaitExact("t");

        assertThat(rig.operations("t")).isEqualTo("rrruuudcddtc").hasSameSizeAs(rig.changes);
    }

    @Test
    void checksTheIdentityOfEveryPartition() {
        create(false)
                .sql("ALTER TABLE t REPLICA IDENTITY FULL; ALTER TABLE t1 REPLICA IDENTITY FULL")
                .set("replica.identity.autoset", "false");
        assertThat(rig.failure()).contains("\"t2a\" REPLICA IDENTITY FULL").doesNotContain("\"t1\"");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLaterPartitionIsCapturedAndNeverBreaksAWrite(boolean keyed) {
        create(keyed)
                .startAndSync()
                .sql(
                        "CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21), (22), (23)",
                        "UPDATE t SET v = 'x' WHERE n = 21; DELETE FROM t WHERE n = 22; UPDATE t SET n = 24 WHERE n = 1");
        try (var writer = new Writer(
                rig.db, i -> "UPDATE t SET v = '" + i + "' WHERE n = 2; UPDATE t SET v = '" + i + "' WHERE n = 23")) {
            rig.until(
                    "its rows stream",
                    () -> writer.transactions() > 0
                            && rig.last().operation() == Operation.UPDATE
                            && rig.last().after().get(0).equals("23"));
        }
        rig.restart().sql("DELETE FROM t WHERE n = 21").awaitExact("t");

        assertThat(rig.operations("t")).as("no new copy").matches("rrr[cud]+");
    }

    @Test
    void aLaterPartitionWithoutIdentityStopsTheTaskAndLosesNothing() {
        create(false).startAndSync().stop().set("replica.identity.autoset", "false");
        rig.sql("CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21), (3)");

        assertThat(rig.failure()).contains("\"t3\" REPLICA IDENTITY FULL");
        rig.sql("UPDATE t SET v = 'x'", "ALTER TABLE t3 REPLICA IDENTITY FULL")
                .start()
                .awaitExact("t");
    }

    @Test
    void anInterruptionAmongALaterPartitionsFirstRowsCostsACopy() {
        create(false)
                .startAndSync()
                .sql(
                        "CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t SELECT 21 FROM generate_series(1, 5000)");
        rig.until("its rows are under way", () -> rig.changes.size() > 10)
                .restart()
                .awaitExact("t");

        assertThat(rig.last().provenance().epoch().cause()).isEqualTo(Epoch.Cause.RECOPY);
    }

    @Test
    void aTwoWaySourceDoesNotGuessWhoWroteALaterPartitionsFirstRows() {
        create(false).set("on.replicated.change", "skip").startAndSync();
        rig.sql("CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21)");
        assertThat(rig.failure()).contains("public.t", "a sink may have written them");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | TRUNCATE t1                                                              | truncated on its own
            false | TRUNCATE t2                                                              | truncated on its own
            true  | ALTER TABLE t DETACH PARTITION t1                                        | detached
            false | DROP TABLE t2                                                            | detached or dropped
            true  | ALTER TABLE t DETACH PARTITION t1; DELETE FROM t1; ALTER TABLE t ATTACH PARTITION t1 FOR VALUES FROM (0) TO (10) | detached
            true  | ALTER TABLE t ATTACH PARTITION loose DEFAULT                             | public.loose was attached
            false | ALTER TABLE t ATTACH PARTITION loose DEFAULT                             | public.loose was attached
            true  | CREATE TABLE t3 (LIKE t); INSERT INTO t3 VALUES (50); ALTER TABLE t ATTACH PARTITION t3 DEFAULT | public.t3 was attached
            """)
    void stopsWhereRowsComeOrGoUnseen(boolean keyed, String change, String words) {
        create(keyed)
                .sql("CREATE TABLE loose (LIKE t); INSERT INTO loose VALUES (40)")
                .startAndSync()
                .sql(change);

        assertThat(rig.failure()).contains("public.t:", words, "recopy");
        assertThat(rig.operations("t")).as("the target keeps its rows").isEqualTo("rrr");
        rig.recopy("public.t").sync().sql("UPDATE t SET v = 'y'").awaitExact("t");
    }

    @Test
    void aPartitionThatWasUnloggedNeedsACopyEvenOnceItIsLoggedAgain() {
        create(true).startAndSync().sql("ALTER TABLE t1 SET UNLOGGED; INSERT INTO t VALUES (3)");
        assertThat(rig.failure()).contains("public.t:", "unlogged", "recopy");

        assertThat(rig.sql("ALTER TABLE t1 SET LOGGED").failure()).contains("unlogged", "recopy");
        rig.recopy("public.t").sync().awaitExact("t");
    }

    @Test
    void aPartitionThatCameAndWentUnseenStops() {
        create(true).startAndSync().stop();
        rig.sql(
                "CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30)",
                "INSERT INTO t VALUES (21)",
                "DROP TABLE t3");

        assertThat(rig.failure()).contains("public.t:", "detached or dropped", "recopy");
        rig.recopy("public.t").sync().awaitExact("t");
    }

    @Test
    void aNewPartitionsRowThatIsBeingUpdatedDoesNotPassForAnAttachedOne() throws Exception {
        create(true).startAndSync().stop();
        rig.sql("CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21)");
        try (Connection writer = rig.db.connect();
                Statement statement = writer.createStatement()) {
            writer.setAutoCommit(false);
            statement.execute("UPDATE t SET v = 'x' WHERE n = 21");
            var commit = new FutureTask<>(() -> {
                statement.execute("""
                        SET statement_timeout = '60s';
                        DO $$ BEGIN
                            WHILE NOT EXISTS (SELECT FROM pg_stat_activity
                                WHERE datname = current_database() AND query LIKE 'SELECT DISTINCT s.m%') LOOP
                                PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
                            END LOOP;
                        END $$""");
                writer.commit();
                return null;
            });
            new Thread(commit).start();

            rig.startAndSync();
            commit.get();
        }
        rig.awaitExact("t");
    }
}

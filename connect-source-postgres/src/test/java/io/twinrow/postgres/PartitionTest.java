package io.twinrow.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.common.change.Operation;
import io.twinrow.common.notice.NewPartition;
import io.twinrow.common.notice.Notice;
import io.twinrow.common.notice.TableState;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.table.TableId;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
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
        rig.sync().restart().sql("DELETE FROM t WHERE n = 21").awaitExact("t");

        assertThat(rig.operations("t")).as("no new copy").matches("rrr[cud]+");
    }

    @Test
    void aLaterPartitionWithoutIdentityHoldsItsTableAndLosesNothing() {
        create(false).startAndSync().stop().set("replica.identity.autoset", "false");
        rig.sql("CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21), (3)");

        assertThat(rig.start().awaitState("t", TableState.HELD)).contains("\"t3\" REPLICA IDENTITY FULL");
        rig.sql("UPDATE t SET v = 'x'", "ALTER TABLE t3 REPLICA IDENTITY FULL").awaitExact("t");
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
            true  | TRUNCATE t1
            false | TRUNCATE t2
            true  | TRUNCATE t1, t2a; INSERT INTO t VALUES (1)
            false | INSERT INTO t VALUES (3), (13); TRUNCATE t1; INSERT INTO t VALUES (4)
            true  | INSERT INTO t VALUES (3); ALTER TABLE t DETACH PARTITION t1
            false | ALTER TABLE t DETACH PARTITION t1; UPDATE t1 SET n = 15
            false | DROP TABLE t2
            true  | DROP TABLE t1; CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (20)
            false | DROP TABLE t1; CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (0) TO (5); INSERT INTO t VALUES (1)
            true  | ALTER TABLE t2 ATTACH PARTITION loose DEFAULT
            true  | DELETE FROM t1
            """)
    void aRemovedPartitionTakesOnlyItsOwnRows(boolean keyed, String change) {
        create(keyed)
                .sql("CREATE TABLE loose (LIKE t)")
                .startAndSync()
                .sql(change)
                .awaitExact("t")
                .awaitLook()
                .awaitLook();
        rig.sql("VACUUM FULL t").awaitLook();
        rig.restart().sql("UPDATE t SET v = 'y'").awaitExact("t");

        assertThat(rig.copies("t")).as(rig.reasons("t")).isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            timestamptz | RANGE | FROM (MINVALUE) TO ('2026-01-01') | FROM ('2026-01-01') TO (MAXVALUE) | ('2025-12-31 23:59:59.5Z') | ('2026-01-02')
            bigint      | RANGE | FROM (-5) TO (0)                  | FROM (0) TO (5)                   | (-5), (-1)                 | (0)
            text        | LIST  | IN ('it''s', 'a, b)', NULL)       | IN ('NULL', 'TO')                 | ('it''s'), ('a, b)'), (NULL) | ('NULL'), ('TO')
            """)
    void soDoesOneThatIsDroppedWhileTheSourceIsStopped(
            String type, String by, String old, String kept, String oldRows, String keptRows) {
        rig.sql(
                "CREATE TABLE t (k " + type + ") PARTITION BY " + by + " (k)",
                        "CREATE TABLE old PARTITION OF t FOR VALUES " + old,
                "CREATE TABLE kept PARTITION OF t FOR VALUES " + kept,
                        "INSERT INTO t VALUES " + oldRows + ", " + keptRows);
        rig.startAndSync().stop().sql("DROP TABLE old").start().awaitExact("t");

        assertThat(rig.copies("t")).isOne();
        assertThat(rig.notices).filteredOn(notice -> notice.removed() != null).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t DETACH PARTITION t1; DELETE FROM t1; ALTER TABLE t ATTACH PARTITION t1 FOR VALUES FROM (0) TO (10) | attached again
            CREATE TABLE t3 (LIKE t); INSERT INTO t3 VALUES (50); ALTER TABLE t ATTACH PARTITION t3 FOR VALUES FROM (50) TO (60) | t3 was attached
            BEGIN, CREATE TABLE t3 (LIKE t), SAVEPOINT s, INSERT INTO t3 VALUES (50), RELEASE s, ALTER TABLE t ATTACH PARTITION t3 FOR VALUES FROM (50) TO (60), COMMIT | t3 was attached
            ALTER TABLE t1 SET UNLOGGED; INSERT INTO t VALUES (3); ALTER TABLE t1 SET LOGGED | unlogged
            ALTER TABLE rest SET UNLOGGED; DELETE FROM rest; ALTER TABLE rest SET LOGGED | unlogged
            TRUNCATE t1; ALTER TABLE t1 SET UNLOGGED; INSERT INTO t VALUES (3); ALTER TABLE t1 SET LOGGED | unlogged
            BEGIN, TRUNCATE t1, ALTER TABLE t1 SET UNLOGGED, INSERT INTO t VALUES (3), ALTER TABLE t1 SET LOGGED, COMMIT | unlogged
            CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21); DROP TABLE t3 | detached or dropped
            DROP TABLE rest | detached or dropped
            TRUNCATE rest | truncated on its own
            DROP TABLE t1; INSERT INTO t VALUES (1) | within its bounds
            """)
    void theTableIsCopiedAgainWhereRowsComeOrGoUnseen(String steps, String words) {
        create(true)
                .sql("CREATE TABLE rest PARTITION OF t DEFAULT; INSERT INTO t VALUES (99)")
                .startAndSync()
                .stop();
        Stream.of(steps.split("; ")).forEach(step -> rig.sql(step.replace(", ", "; ")));
        rig.start()
                .until("it is copied again", () -> rig.copies("t") == 2)
                .sql("UPDATE t SET v = 'y'")
                .awaitExact("t");

        assertThat(rig.reasons("t")).contains(words);
        assertThat(rig.notices)
                .filteredOn(notice -> notice.partition() != null)
                .extracting(notice -> notice.partition().name().name()
                        + ' '
                        + notice.partition().bound())
                .containsSubsequence(
                        "t2 FOR VALUES FROM (10) TO (20) PARTITION BY RANGE (n)", "t2a FOR VALUES FROM (10) TO (20)");
    }

    @Test
    void anUnloggedPartitionHoldsItsTableUntilItIsLoggedAgain() {
        create(true).startAndSync().sql("ALTER TABLE t1 SET UNLOGGED; INSERT INTO t VALUES (3)");

        assertThat(rig.awaitState("t", TableState.HELD)).contains("unlogged", "SET LOGGED");
        rig.sql("ALTER TABLE t1 SET LOGGED").awaitExact("t");
    }

    @Test
    void anAttachedPartitionOfAKeylessTableBringsItsOwnRows() {
        create(false)
                .sql("CREATE TABLE loose (LIKE t); INSERT INTO loose VALUES (40), (40)")
                .startAndSync();
        rig.sql("ALTER TABLE t ATTACH PARTITION loose DEFAULT").awaitExact("t");

        assertThat(rig.operations("t")).isEqualTo("rrrcc");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSinkHearsOfANewPartitionBeforeItsFirstRow(boolean keyed) {
        create(keyed)
                .startAndSync()
                .sql("CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21)");
        rig.wire = record -> {
            assertThat(rig.notices)
                    .extracting(Notice::partition)
                    .contains(new NewPartition(
                            new TableId("public", "t"), new TableId("public", "t3"), "FOR VALUES FROM (20) TO (30)"));
            return record;
        };
        rig.awaitExact("t");
    }

    @Test
    void theRowsWithWhichALeafJoinsAreSkippedLikeOtherInserts() {
        create(false).set("skipped.operations", "c").startAndSync();
        String copied = rig.operations("t");

        rig.sql("CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21)");
        rig.until("the new leaf", () -> rig.notices.stream().anyMatch(notice -> notice.partition() != null));
        rig.awaitLook().sql("DELETE FROM t1 WHERE n = 1").sync();

        assertThat(rig.operations("t")).isEqualTo(copied + 'd');
    }

    @Test
    void anArchiveKeepsRemovedPartitionsAndIsNeverCopiedOverUnasked() {
        create(true)
                .set("on.partition.removed", "keep")
                .startAndSync()
                .sql("DROP TABLE t1", "TRUNCATE t2")
                .awaitLook();
        assertThat(rig.twin.rows(new TableId("public", "t"), List.of(1))).hasSize(3);

        assertThat(rig.sql("ALTER TABLE t ALTER v TYPE int USING 1").failure())
                .contains("public.t", "removed partitions", "recopy");
    }

    @Test
    void aPartitionThatIsDroppedDuringTheCopyLeavesAfterIt() {
        create(true)
                .sql(
                        "CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (99999); INSERT INTO t SELECT generate_series(20, 45000)");
        rig.start()
                .until("the copy is under way", () -> rig.changes.size() > 10)
                .sql("DROP TABLE t1")
                .awaitExact("t");

        assertThat(rig.copies("t")).isOne();
    }

    @Test
    void aConcurrentDetachThatMustWaitTakesOnlyItsOwnRows() throws Exception {
        create(true).startAndSync();
        CompletableFuture<Void> detach;
        try (Connection reader = rig.db.connect();
                Statement statement = reader.createStatement()) {
            statement.execute("BEGIN; SELECT FROM t");
            detach = CompletableFuture.runAsync(
                    () -> rig.sql("ALTER TABLE t DETACH PARTITION t1 CONCURRENTLY"), work -> new Thread(work).start());
            rig.until("its rows leave", () -> rig.notices.stream().anyMatch(notice -> notice.removed() != null));
            statement.execute("UPDATE t1 SET v = 'late'; COMMIT");
        }
        detach.get();

        assertThat(rig.awaitExact("t").awaitLook().copies("t")).isOne();
    }

    @Test
    void partitionsWithTheirColumnsInAnotherOrderFollowASwapOfNames() {
        create(true).sql("ALTER TABLE t ADD w text").startAndSync().stop();
        rig.sql(
                "INSERT INTO t VALUES (3, 'v', 'w'), (13, 'v', 'w')",
                "ALTER TABLE t RENAME v TO x; ALTER TABLE t RENAME w TO v; ALTER TABLE t RENAME x TO w");

        assertThat(rig.start().awaitExact("t").copies("t")).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneThatCameAfterTheStoredOffsetAndLeftBeforeTheRestartTakesItsRows(boolean keyed) {
        create(keyed).set("table.include.list", "").startAndSync().storesOffsets = false;
        rig.sql("CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21)")
                .awaitExact("t");

        rig.stop().sql("ALTER TABLE t DETACH PARTITION t3").start().awaitExact("t");
    }

    @Test
    void aRowThatIsUpdatedIntoARemovedPartitionsBoundsStays() {
        create(true)
                .sql("CREATE TABLE rest PARTITION OF t DEFAULT; INSERT INTO t VALUES (99)")
                .startAndSync()
                .stop();

        rig.sql("DROP TABLE t1", "UPDATE t SET n = 5 WHERE n = 99").start().awaitExact("t");
    }
}

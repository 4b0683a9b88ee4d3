package io.twinrow.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.notice.TableState;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.source.Heartbeat;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stops, crashes and lost connections. A stop with no stored offset is what a killed worker leaves behind. */
class RestartTest {
    private static final String KEYLESS = "CREATE TABLE t (n int); ALTER TABLE t REPLICA IDENTITY FULL";
    private static final String FILL = "INSERT INTO t SELECT generate_series(1, 5000)";

    @AutoClose
    final Rig rig = new Rig();

    @Test
    void anIdleSourceAlwaysHasAnOffsetToStoreOverThatOfAStaleTask() {
        rig.sql(KEYLESS).startAndSync().set("heartbeat.interval.ms", "3600000").restart();
        rig.poll();

        assertThat(rig.pollOnly()).singleElement().matches(Heartbeat::is);
    }

    @Test
    void aTaskThatWasOvertakenCallsForNoReset() {
        rig.sql(KEYLESS).startAndSync();
        rig.sql("SELECT pg_terminate_backend(active_pid, 60000) FROM pg_replication_slots WHERE slot_name = '"
                + rig.slot() + "'");
        try (Rig successor = rig.successor()) {
            successor.start().sql("INSERT INTO t VALUES (1)").sync().awaitSlotAdvance();

            assertThat(rig.failure()).contains("this task is stale").doesNotContain("reset");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "INSERT INTO t VALUES (1), forward",
        "TRUNCATE t; INSERT INTO t VALUES (1), forward",
        "TRUNCATE t; INSERT INTO t VALUES (1), skip"
    })
    void goesOnAfterAStaleTaskHasStoredItsOldOffset(String meanwhile, String onReplicatedChange) {
        rig.set("on.replicated.change", onReplicatedChange);
        var stale = rig.sql(KEYLESS, "INSERT INTO t VALUES (0)").startAndSync().awaitLook().stored;
        rig.restart().sql(meanwhile).sync().awaitSlotAdvance().stop().stored = stale;

        rig.sql("INSERT INTO t VALUES (2)")
                .start()
                .awaitExact("t")
                .sql("DELETE FROM t WHERE n = 1")
                .awaitExact("t");

        assertThat(rig.copies("t")).isEqualTo(1);
    }

    @Test
    void aReplayGivesTheSamePositionsAndEpochs() {
        rig.sql(KEYLESS).startAndSync().storesOffsets = false;
        rig.changes.clear();
        rig.sql(
                        "INSERT INTO t VALUES (1), (1)",
                        "INSERT INTO t VALUES (2); TRUNCATE t; INSERT INTO t VALUES (3)",
                        "UPDATE t SET n = 4")
                .sync();
        List<Change> first = List.copyOf(rig.changes);
        rig.changes.clear();

        rig.restart().awaitExact("t");

        assertThat(rig.changes).hasSize(6).isEqualTo(first);
    }

    @Test
    void aRestartWithinATransactionSendsNothingTwice() {
        rig.sql(KEYLESS, "CREATE TABLE early (id int PRIMARY KEY)").startAndSync();
        rig.sql("INSERT INTO early VALUES (1); COPY t FROM PROGRAM 'seq 1 5000'");
        rig.until("a part is sent", () -> rig.changesOf("t").size() > 10);
        assertThat(rig.stored).containsKey("transaction");
        assertThat(rig.operations("early")).as("held back until the commit").isEqualTo("t");

        rig.restart()
                .until("more is sent", () -> rig.changesOf("t").size() > 2500)
                .restart()
                .awaitExact("t", "early");

        assertThat(rig.twin.repeats()).isZero();
        assertThat(rig.changesOf("early").get(1).provenance().endsTransaction()).isTrue();
    }

    @Test
    void aTransactionThatStaysOpenAcrossARestartIsNotLost() throws SQLException {
        rig.sql(KEYLESS).startAndSync();
        try (Connection slow = rig.db.connect();
                Statement statement = slow.createStatement()) {
            statement.execute("BEGIN; INSERT INTO t VALUES (1)");
            rig.sql("INSERT INTO t VALUES (2)").sync().restart().sync();
            statement.execute("COMMIT");
        }
        rig.awaitExact("t");
        assertThat(rig.operations("t")).isEqualTo("tcc");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInterruptedSnapshotIsTakenAgainAndFinishedTablesAreNot(boolean offsetWasStored) {
        rig.sql("CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1)", KEYLESS, FILL);
        rig.storesOffsets = offsetWasStored;
        rig.start()
                .until("the copy is under way", () -> rig.changesOf("t").size() > 10)
                .stop();
        rig.sql(
                "DELETE FROM t WHERE n IN (1, 4999); UPDATE t SET n = -2 WHERE n = 2; INSERT INTO t VALUES (0); INSERT INTO a VALUES (2)");
        rig.start().awaitExact("a", "t");

        assertThat(rig.operations("a")).isEqualTo("rc");
        assertThat(rig.operations("t")).matches("r+tr{4999}");
        assertThat(rig.last().provenance().epoch().cause()).isEqualTo(Epoch.Cause.RECOPY);
    }

    @Test
    void aTruncateEndsAnInterruptedCopy() {
        rig.sql("CREATE TABLE t (n int PRIMARY KEY)", FILL);
        rig.start().until("the copy is under way", () -> !rig.changes.isEmpty()).stop();
        rig.sql("TRUNCATE t; INSERT INTO t VALUES (7)").start().awaitExact("t");

        assertThat(rig.operations("t")).matches("r+tc");
        assertThat(rig.state("t")).isEqualTo(TableState.STREAMING);
    }

    @Test
    void aCopyIsNotDoneUntilKafkaHasItsLastRow() {
        rig.sql(KEYLESS, "INSERT INTO t VALUES (1), (2)").start();
        List<SourceRecord> batch = rig.pollOnly();
        while (batch.stream().noneMatch(record -> record.topic().endsWith(".t") && record.value() != null)) {
            rig.deliver(batch);
            batch = rig.pollOnly();
        }
        IntStream.range(0, 5).forEach(i -> rig.pollOnly());

        rig.restart().awaitExact("t");
        assertThat(rig.operations("t")).isEqualTo("trr");
    }

    @Test
    void aPauseLongerThanTheSendersTimeoutCostsNotEvenTheCopy() {
        rig.sql(KEYLESS, FILL).set("driver.options", "-c wal_sender_timeout=2s");
        rig.start().until("the copy is under way", () -> !rig.changes.isEmpty()).sql("DELETE FROM t WHERE n < 3");
        rig.awaitFreeSlot().awaitExact("t");
        assertThat(rig.operations("t")).matches("r{5000}dd");
    }

    @Test
    void goesOnAfterItsConnectionsAreCutAgainAndAgain() {
        rig.sql(KEYLESS, FILL).start();
        try (var writer = new Writer(
                rig.db, i -> "INSERT INTO t SELECT generate_series(1, 5); DELETE FROM t WHERE n = " + (5 + i))) {
            for (int cut = 0; cut < 4; cut++) {
                int seen = rig.changes.size();
                rig.until("more is sent", () -> rig.changes.size() > seen && writer.transactions() > 0);
                rig.sql(
                        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'twinrow-source-"
                                + rig.name + "'");
            }
        }
        rig.awaitExact("t");
    }

    @Test
    void aTableThatIsTruncatedBeforeItsLockIsCopiedFromAnotherSnapshot() {
        rig.sql(KEYLESS, "INSERT INTO t VALUES (1)").startAndSync().stop();
        try (var writer = new Writer(
                rig.db, i -> i < 100 ? "TRUNCATE t; INSERT INTO t VALUES (" + i + ")" : "INSERT INTO t VALUES (0)")) {
            rig.set("skipped.operations", "t")
                    .recopy("public.t")
                    .until("truncates have ceased", () -> writer.transactions() > 100);
        }
        assertThat(rig.sync().changesOf("t"))
                .filteredOn(change -> change.operation() == Operation.TRUNCATE)
                .as("no empty copy")
                .isEmpty();
    }
}

package io.twinrow.ibmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.common.record.HeaderNames;
import io.twinrow.common.record.RecordReader;
import io.twinrow.simulated.ibmi.ScratchLibrary;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest {
    @AutoClose
    final ScratchLibrary library = newLibrary()
            .sql("CREATE TABLE $L.T (ID INT NOT NULL PRIMARY KEY, V VARCHAR(9))", "INSERT INTO $L.T VALUES (1, 'a')");

    @AutoClose
    final Source source = new Source(library);

    @Test
    void copiesThenStreams() {
        source.start();
        library.sql("INSERT INTO $L.T VALUES (2, NULL)", "UPDATE $L.T SET V = 'b' WHERE ID = 1");
        library.sql("UPDATE $L.T SET ID = 3 WHERE ID = 2", "DELETE FROM $L.T WHERE ID = 1");

        source.assertExact("T");
        assertThat(source.changes()).containsExactly("r 1|a", "c 2|null", "u 1|b", "d 2|null", "c 3|null", "d 1|b");
        assertThat(source.records).allSatisfy(record -> {
            assertThat(record.topic()).isEqualTo("i." + library.name() + ".T");
            assertThat(RecordReader.header(record, HeaderNames.MEMBER)).isEqualTo("T");
        });
        assertThat(source.records.stream().map(record -> RecordReader.header(record, HeaderNames.RRN)))
                .containsExactly("1", "2", "1", "2", "2", "1");
    }

    @Test
    void sendsOnlyCommittedWorkInCommitOrder() {
        source.start();
        try (var first = library.transaction().sql("INSERT INTO $L.T VALUES (2, 'first')");
                var second = library.transaction().sql("INSERT INTO $L.T VALUES (3, 'second'), (4, 'second')");
                var undone = library.transaction().sql("DELETE FROM $L.T WHERE ID = 1")) {
            assertThat(source.catchUp().changes()).containsExactly("r 1|a");
            second.commit();
            undone.rollback();
            first.commit();
        }

        source.assertExact("T");
        assertThat(source.changes()).containsExactly("r 1|a", "c 3|second", "c 4|second", "c 2|first");
        assertThat(source.twin.applied().stream()
                        .map(change -> change.provenance().endsTransaction()))
                .containsExactly(true, false, true, true);
    }

    @Test
    void savepointsLeaveNoTrace() {
        source.start();
        try (var work = library.transaction()) {
            work.sql(
                    "INSERT INTO $L.T VALUES (2, 'kept')",
                    "SAVEPOINT A ON ROLLBACK RETAIN CURSORS",
                    "UPDATE $L.T SET V = 'undone'",
                    "SAVEPOINT B ON ROLLBACK RETAIN CURSORS",
                    "DELETE FROM $L.T WHERE ID = 1",
                    "ROLLBACK TO SAVEPOINT B",
                    "INSERT INTO $L.T VALUES (3, 'undone')",
                    "ROLLBACK TO SAVEPOINT A",
                    "INSERT INTO $L.T VALUES (4, 'kept')");
            work.commit();
        }

        source.assertExact("T");
        assertThat(source.changes()).containsExactly("r 1|a", "c 2|kept", "c 4|kept");
    }

    @Test
    void restartWithAnOpenCycleLosesAndDoublesNothing() {
        source.start();
        try (var open = library.transaction().sql("INSERT INTO $L.T VALUES (2, 'before')")) {
            library.sql("INSERT INTO $L.T VALUES (3, 'between')").cl("CHGJRN JRN($L/QSQJRN) JRNRCV(*GEN)");
            source.catchUp().start();
            open.sql("INSERT INTO $L.T VALUES (4, 'after')").commit();
        }

        source.assertExact("T");
        assertThat(source.records).hasSize(4);
    }

    @Test
    void cycleThatIsOpenAtTheFirstStartIsSentAtItsCommit() {
        try (var committed = library.transaction().sql("UPDATE $L.T SET V = 'new'");
                var undone = library.transaction().sql("INSERT INTO $L.T VALUES (2, 'undone')")) {
            library.cl("CHGJRN JRN($L/QSQJRN) JRNRCV(*GEN)", "CHGJRN JRN($L/QSQJRN) JRNRCV(*GEN)");
            assertThat(source.start().changes()).containsExactly("r 1|a");
            committed.commit();
            undone.rollback();
        }

        source.assertExact("T");
        assertThat(source.changes()).containsExactly("r 1|a", "u 1|new");
    }

    @Test
    void fileAddedWhileItsCycleIsOpenGetsThatCycle() {
        library.sql("CREATE TABLE $L.U (N INT)");
        source.set("table.exclude.list", "$L.U").start();
        try (var open = library.transaction().sql("INSERT INTO $L.U VALUES (7)")) {
            source.catchUp().set("table.exclude.list", "").start();
            open.commit();
        }

        source.assertExact("T", "U");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE TABLE $L.T", "DELETE FROM $L.T"})
    void emptyingCountsOnlyOnceItIsCommitted(String statement) {
        source.start();
        try (var work = library.transaction()) {
            work.sql(statement).rollback();
            work.sql("SAVEPOINT A ON ROLLBACK RETAIN CURSORS", statement, "ROLLBACK TO SAVEPOINT A")
                    .commit();
            assertThat(source.catchUp().changes()).containsExactly("r 1|a");
            work.sql(statement, "INSERT INTO $L.T VALUES (2, 'b')").commit();
        }

        source.assertExact("T");
        assertThat(source.changes()).endsWith("c 2|b");
    }

    @Test
    void clearingAMemberIsATruncate() {
        source.start();
        library.cl("CLRPFM FILE($L/T)").sql("INSERT INTO $L.T VALUES (2, 'b')");

        source.assertExact("T");
        assertThat(source.changes()).containsExactly("r 1|a", "t", "c 2|b");
    }

    @Test
    void skippedOperationsAreNotSent() {
        source.set("skipped.operations", "t,u").start();
        library.sql("UPDATE $L.T SET V = 'b'").cl("CLRPFM FILE($L/T)").sql("INSERT INTO $L.T VALUES (2, 'c')");

        assertThat(source.catchUp().changes()).containsExactly("r 1|a", "c 2|c");
    }

    @Test
    void commitTimesAreConvertedFromTheSystemsZone() {
        source.start();
        library.sql("INSERT INTO $L.T VALUES (2, 'b')");

        long time = source.catchUp().twin.applied().get(1).provenance().commitTimeMs();
        assertThat(Math.abs(time - System.currentTimeMillis())).isLessThan(TimeUnit.MINUTES.toMillis(10));
    }

    @Test
    void replicationUsersChangeStopsUntilARuleIsChosen() {
        source.set("replication.user", library.user().toLowerCase(Locale.ROOT)).start();
        library.sql("INSERT INTO $L.T VALUES (2, 'sink')");

        assertThat(source.failure())
                .contains("$L.T", "on.replicated.change=skip", "No application may use that profile");
        assertThat(source.set("on.replicated.change", "skip").start().changes()).containsExactly("r 1|a");
        library.sql("INSERT INTO $L.T VALUES (3, 'sink')");
        assertThat(source.set("on.replicated.change", "forward").restart().failure())
                .contains("$L.T", "no sink's mark", "recopy");
        source.recopy("T").start().assertExact("T");
    }

    /** {@link RealIbmiTest} runs these cases on a real system too. */
    ScratchLibrary newLibrary() {
        return ScratchLibrary.simulated("SHOP");
    }
}

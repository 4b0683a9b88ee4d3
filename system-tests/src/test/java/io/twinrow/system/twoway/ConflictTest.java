package io.twinrow.system.twoway;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.Cluster;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ConflictTest {
    @AutoClose
    final Sites sites = new Sites();

    final Site a = sites.add();
    final Site b = sites.add();

    @Test
    void theLaterChangeWinsAndTheLoserIsRecorded() {
        sites.create("t", "id int PRIMARY KEY, v text").converging();
        a.db.execute("INSERT INTO t SELECT generate_series(1, 6), 'old'");
        a.source.set("snapshot.mode", "initial");
        sites.start();
        sites.awaitSame("t");

        sites.apart(() -> {
            a.db.execute(
                    "UPDATE t SET v = 'a' WHERE id IN (1, 2)",
                    "DELETE FROM t WHERE id IN (3, 4)",
                    "INSERT INTO t VALUES (7, 'a')");
            b.db.execute(
                    "UPDATE t SET v = 'b' WHERE id IN (1, 3, 5)",
                    "DELETE FROM t WHERE id IN (2, 4)",
                    "INSERT INTO t VALUES (7, 'b')");
            a.db.execute("UPDATE t SET id = 8 WHERE id = 5");
        });

        sites.expect("t", "(1,b)", "(3,b)", "(6,old)", "(7,b)", "(8,old)");
        assertThat(a.conflicts())
                .containsExactly(
                        "key (id)=(1) overwritten {\"id\":\"1\",\"v\":\"a\"}",
                        "key (id)=(2) overwritten {\"id\":\"2\",\"v\":\"a\"}",
                        "key (id)=(3) overwritten",
                        "key (id)=(5) discarded {\"id\":\"5\",\"v\":\"b\"}",
                        "key (id)=(7) overwritten {\"id\":\"7\",\"v\":\"a\"}");
        assertThat(b.conflicts())
                .containsExactly(
                        "key (id)=(1) discarded {\"id\":\"1\",\"v\":\"a\"}",
                        "key (id)=(2) discarded {\"id\":\"2\",\"v\":\"a\"}",
                        "key (id)=(3) discarded",
                        "key (id)=(5) overwritten {\"id\":\"5\",\"v\":\"b\"}",
                        "key (id)=(7) discarded {\"id\":\"7\",\"v\":\"a\"}");
        assertThat(a.db.count("twinrow.conflict WHERE target_table = 't' AND incoming_version LIKE 'V%/" + b.name
                        + "' AND local_version LIKE 'V%/" + a.name + "'"))
                .isEqualTo(5);
        assertThat(Cluster.worker()
                        .mbeans("io.twinrow:type=sink,connector=" + a.sink.name() + ",*")
                        .values())
                .extracting(bean -> bean.get("Conflicts"))
                .containsExactly(5L);
    }

    @Test
    void aChangeMadeAfterSeeingAnotherBeatsItWhateverTheClocksSay() {
        sites.create("t", "id int PRIMARY KEY, v text").converging().start();
        a.shiftClock(Duration.ofHours(1));

        a.db.execute("INSERT INTO t SELECT generate_series(1, 3), 'a'", "DELETE FROM t WHERE id = 3");
        sites.settle();
        b.db.execute(
                "UPDATE t SET v = 'b' WHERE id = 1", "DELETE FROM t WHERE id = 2", "INSERT INTO t VALUES (3, 'b')");
        sites.settle();
        sites.expect("t", "(1,b)", "(3,b)");

        b.db.execute("TRUNCATE t");
        a.shiftClock(Duration.ofHours(-1));
        sites.settle();
        a.db.execute("INSERT INTO t VALUES (9, 'a')");
        sites.settle();

        sites.expect("t", "(9,a)");
        assertThat(a.conflicts()).isEqualTo(b.conflicts()).isEmpty();
    }

    @Test
    void aTruncateRemovesWhatWasWrittenBeforeItAndSparesWhatCameLater() {
        sites.create("t", "id int PRIMARY KEY, v text").converging();
        sites.all().forEach(site -> site.db.execute("INSERT INTO t VALUES (1, 'old'), (2, 'old')"));
        sites.start();

        sites.apart(() -> {
            b.db.execute("INSERT INTO t VALUES (3, 'earlier')");
            a.db.execute("TRUNCATE t");
            b.db.execute("INSERT INTO t VALUES (4, 'later')", "UPDATE t SET v = 'later' WHERE id = 2");
        });

        sites.expect("t", "(2,later)", "(4,later)");
    }

    @Test
    void aWinningUpdateRebuildsALargeRowAndAKeyChangeIsOneUpdate() {
        sites.create("parent", "at timestamptz, name text, v text, big text, PRIMARY KEY (name, at)")
                .converging()
                .start();
        a.db.execute("""
                SET TimeZone = 'Asia/Kolkata';
                INSERT INTO parent SELECT now(), name, 'old', (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 500) i)
                FROM unnest(ARRAY['50%, é', repeat('𝄞', 450)]) name""");
        sites.settle();

        sites.apart(() -> {
            a.db.execute("DELETE FROM parent WHERE length(name) = 450");
            b.db.execute(
                    "UPDATE parent SET v = 'new' WHERE length(name) = 450",
                    "UPDATE parent SET name = 'moved' WHERE name LIKE '50%'");
        });

        sites.awaitSame("parent");
        assertThat(a.db.column("SELECT v || length(big) FROM parent ORDER BY 1"))
                .containsExactly("new16000", "old16000");
        assertThat(a.writes("parent")).isEqualTo("DELETE 1, INSERT 3, UPDATE 1");
    }

    @Test
    void aCascadeRunsAtItsOwnSiteOnlyAndBothSitesEndEqual() {
        assumeTrue(Cluster.sourceServer().majorVersion() >= Site.FIRST_WITH_PARAMETER_GRANTS);
        sites.create("parent", "id int PRIMARY KEY")
                .create("child", "id int PRIMARY KEY, parent int REFERENCES parent ON DELETE CASCADE")
                .converging()
                .start();
        a.db.execute("INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (1, 1), (2, 1)");
        sites.settle();

        sites.apart(() -> {
            a.db.execute("DELETE FROM parent WHERE id = 1");
            b.db.execute("UPDATE child SET parent = 2 WHERE id = 2");
        });

        sites.expect("parent", "(2)");
        sites.expect("child", "(2,2)");
    }

    @Test
    void byDefaultATableWithAKeyIsRefusedWithoutTrackingAndConvergesWithIt() {
        sites.create("t", "id int PRIMARY KEY, v text");
        sites.all().forEach(site -> site.sink.unset("on.conflict"));
        sites.start();
        a.db.execute("INSERT INTO t VALUES (1, 'old')");
        assertThat(b.sink.awaitFailure()).contains("both ways", "conflict.tracking=true");
        assertThat(b.rows("t")).isEmpty();

        sites.all().forEach(site -> site.source.set("conflict.tracking", true).restart());
        b.sink.set("on.conflict", "overwrite").restart(); // The refused change has no version.
        sites.settle();
        b.sink.unset("on.conflict").restart();
        sites.apart(() -> {
            a.db.execute("UPDATE t SET v = 'a'");
            b.db.execute("UPDATE t SET v = 'b'");
        });
        sites.expect("t", "(1,b)");
    }

    @Test
    void aClashOnASecondUniqueIndexStopsBothSinksUntilItIsSettled() {
        sites.create("t", "id int PRIMARY KEY, email text UNIQUE").converging().start();
        sites.all().forEach(site -> site.sink.pause());
        a.db.execute("INSERT INTO t VALUES (1, 'x')");
        b.db.execute("INSERT INTO t VALUES (2, 'x')");
        sites.all().forEach(site -> site.sink.resume());

        assertThat(a.sink.awaitFailure()).contains("public.t", "(id)=(2)", "t_email_key");
        assertThat(b.sink.awaitFailure()).contains("public.t", "(id)=(1)", "t_email_key");

        a.db.execute("UPDATE t SET email = 'y'");
        b.db.execute("UPDATE t SET email = 'z'");
        sites.all().forEach(site -> site.sink.restart());
        sites.settle();
        sites.expect("t", "(1,y)", "(2,z)");
    }

    @Test
    void theWidestTableConverges() {
        String columns = IntStream.range(1, 1600)
                .mapToObj("c%1$d int DEFAULT %1$d"::formatted)
                .collect(joining(", "));
        sites.create("t", "id int PRIMARY KEY, " + columns).converging().start();
        a.db.execute("INSERT INTO t SELECT generate_series(1, 4)");
        sites.awaitSame("t");

        sites.apart(() -> {
            a.db.execute("UPDATE t SET c1599 = 1 WHERE id < 4");
            b.db.execute("UPDATE t SET c1599 = 2 WHERE id > 2");
        });

        sites.awaitSame("t");
        assertThat(a.db.column("SELECT c1599 FROM t ORDER BY id")).containsExactly("1", "1", "2", "2");
    }

    @Test
    void aChangeOlderThanAPurgedTombstoneIsReported() {
        sites.create("t", "id int PRIMARY KEY, v text").converging();
        sites.all().forEach(site -> site.db.execute("INSERT INTO t VALUES (1, 'old')"));
        sites.start();
        sites.all().forEach(site -> site.shiftClock(Duration.ofDays(-31)));
        a.sink.pause();
        b.db.execute("UPDATE t SET v = 'late'");
        a.db.execute("DELETE FROM t");

        a.shiftClock(Duration.ZERO);
        a.source.restart();
        sites.await("the purge", () -> a.db.count("twinrow.row_version WHERE deleted") == 0);
        a.sink.resume();

        assertThat(a.sink.awaitFailure()).contains("public.t", "(id)=(1)", "purged");
        assertThat(a.rows("t")).isEmpty();

        a.db.execute("INSERT INTO t VALUES (1, 'decided')");
        a.sink.restart();
        sites.settle();
        sites.expect("t", "(1,decided)");
    }

    @Test
    void latestNamesWhatIsMissingAndWorksOnceItIsThere() {
        sites.create("t", "id int PRIMARY KEY").create("keyless", "id int").start();
        assertThat(b.sink.set("on.conflict", "latest")
                        .set("delete.mode", "soft")
                        .validate()
                        .get("on.conflict"))
                .singleElement()
                .asString()
                .contains("delete.mode=physical");
        b.sink.unset("delete.mode").restart();

        a.db.execute("INSERT INTO t VALUES (1)");
        assertThat(b.sink.awaitFailure()).contains("public.t", "conflict.tracking=true on source " + a.name);
        b.sink.set("on.conflict", "overwrite").restart();
        sites.settle();

        a.source.set("conflict.tracking", true).restart();
        b.sink.set("on.conflict", "latest").restart();
        a.db.execute("INSERT INTO t VALUES (2)");
        assertThat(b.sink.awaitFailure()).contains("public.t", "tracking in the target", "conflict.tracking=true");
        b.source.set("conflict.tracking", true).restart();
        b.sink.restart();
        sites.settle();

        a.db.execute("INSERT INTO keyless VALUES (1)");
        assertThat(b.sink.awaitFailure()).contains("public.keyless", "needs a unique key");
        b.sink.set("overrides", "k")
                .set("overrides.k.tables", "public.keyless")
                .set("overrides.k.on.conflict", "overwrite")
                .restart();
        sites.settle();
        sites.expect("t", "(1)", "(2)");
        sites.expect("keyless", "(1)");
    }

    @Test
    void overwriteAndFailRecordTheirConflicts() {
        sites.create("t", "id int PRIMARY KEY, v text");
        sites.all().forEach(site -> site.db.execute("INSERT INTO t VALUES (1, 'old')"));
        b.sink.set("on.conflict", "fail");
        sites.start();
        sites.all().forEach(site -> site.sink.pause());
        a.db.execute("UPDATE t SET v = 'a'");
        b.db.execute("UPDATE t SET v = 'b'");
        sites.all().forEach(site -> site.sink.resume());

        assertThat(b.sink.awaitFailure()).contains("public.t", "(id)=(1)", "on.conflict");
        Await.until("the overwrite", () -> a.rows("t").equals(b.rows("t")));
        assertThat(a.conflicts()).containsExactly("key (id)=(1) overwritten {\"id\":\"1\",\"v\":\"a\"}");
        assertThat(b.conflicts()).containsExactly("key (id)=(1) failed {\"id\":\"1\",\"v\":\"b\"}");
    }

    @Test
    void aRepeatedCopyOfATwoWayTableIsRefusedAndCanBePassedOver() {
        sites.create("t", "id int PRIMARY KEY");
        a.source.set("snapshot.mode", "initial");
        a.db.execute("INSERT INTO t VALUES (1)");
        sites.start();
        sites.settle();
        a.sink.pause();
        b.db.execute("INSERT INTO t VALUES (2)");

        a.source.set("recopy.requests", "public.t:1").restart();

        String refusal = b.sink.awaitFailure();
        assertThat(refusal).contains("public.t", "both ways", "repair");
        assertThat(b.rows("t")).containsExactly("(1)", "(2)");

        b.db.execute(refusal.substring(refusal.indexOf("UPDATE "), refusal.indexOf(". Then mend")));
        a.db.execute("INSERT INTO t VALUES (3)");
        b.sink.restart();
        a.sink.resume();
        sites.settle();
        sites.expect("t", "(1)", "(2)", "(3)");
        assertThat(b.writes("t")).isEqualTo("INSERT 3");
    }

    @Test
    void insertsUnderAnOldSnapshotSucceedAndConverge() throws SQLException {
        sites.create("t", "id int PRIMARY KEY, v text").converging();
        sites.all().forEach(site -> site.db.execute("INSERT INTO t VALUES (1, 'old'), (2, 'old')"));
        sites.start();
        a.shiftClock(Duration.ofHours(1));

        try (Connection application = b.db.connect();
                Statement statement = application.createStatement()) {
            statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            a.db.execute("DELETE FROM t WHERE id = 1");
            sites.settle();
            a.sink.pause();
            b.db.execute("DELETE FROM t WHERE id = 2");
            statement.execute("INSERT INTO t VALUES (1, 'after the delete'), (2, 'before the delete')");
            a.db.execute("DELETE FROM t WHERE id = 2");
            sites.await("the sink to wait", () -> b.sinkWaitsFor("advisory"));
            statement.execute("COMMIT");
        }
        a.sink.resume();
        sites.settle();

        sites.expect("t", "(1,\"after the delete\")");
    }

    @Test
    void theSinkGivesWayInADeadlock() throws SQLException {
        sites.create("t", "id int PRIMARY KEY, v text").converging();
        sites.all().forEach(site -> site.db.execute("INSERT INTO t VALUES (1, 'old'), (2, 'old')"));
        sites.start();

        try (Connection application = b.db.connect();
                Statement statement = application.createStatement()) {
            application.setAutoCommit(false);
            statement.execute("SELECT FROM t WHERE id = 2 FOR UPDATE");
            a.db.execute("UPDATE t SET v = 'a'");
            sites.await("the sink to wait", () -> b.sinkWaitsFor("transactionid"));
            statement.execute("UPDATE t SET v = 'b' WHERE id = 1");
            application.commit();
        }
        sites.settle();

        sites.expect("t", "(1,b)", "(2,a)");
    }
}

package io.twinrow.system.tool;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.BackgroundWriter;
import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.Pipeline;
import io.twinrow.system.harness.Tool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The operator's commands beside a running pipeline, while the application writes. */
@Tag("slow")
class LiveCommandsTest {
    private static final String TABLES = """
            CREATE TABLE accounts (id int PRIMARY KEY, balance int);
            CREATE TABLE ledger (account int, amount int);
            ALTER TABLE ledger REPLICA IDENTITY FULL;
            INSERT INTO accounts SELECT i, 0 FROM generate_series(0, 99) i;
            INSERT INTO ledger SELECT i % 100, 0 FROM generate_series(1, 300) i""";
    // Rows 98 and 99 of each table, which the application leaves alone.
    private static final String DAMAGE = """
            UPDATE accounts SET balance = -1 WHERE id = 99;
            DELETE FROM ledger WHERE ctid = (SELECT min(ctid) FROM ledger WHERE account = 99);
            INSERT INTO ledger VALUES (98, 0)""";

    @AutoClose
    Pipeline pipeline;

    @Test
    void compareIgnoresChangesInFlightAndRepairMendsTheRest() {
        start(new Pipeline());
        try (BackgroundWriter application = application()) {
            application.awaitTurns(20);
            tool(0, "compare");
            tool(0, "compare", "--count");

            pipeline.targetDb().execute(DAMAGE);
            assertThat(tool(1, "compare"))
                    .containsPattern("public.accounts different 100 100 0 0 1\n")
                    .containsPattern("public.ledger different \\S+ \\S+ 1 1 0\n")
                    .contains(
                            "id=99: balance is 0 in source, -1 in target",
                            "3 in source, 2 in target account=99",
                            "3 in source, 4 in target account=98");

            tool(0, "repair", "--yes");
            application.awaitTurns(20);
        }
        pipeline.awaitExact("accounts", "ledger");
    }

    @ParameterizedTest
    @CsvSource({"table, false", "single, true"})
    void changesThatARepairOvertookAreNotAppliedAgain(String layout, boolean oneServer) {
        var unstarted = oneServer
                ? new Pipeline(
                        Cluster.sourceServer().createDatabase(),
                        Cluster.sourceServer().createDatabase())
                : new Pipeline();
        unstarted.source().set("topic.layout", layout);
        start(unstarted);
        pipeline.sink().pause();
        pipeline.sourceDb()
                .execute(
                        "INSERT INTO ledger VALUES (1, 1)",
                        "TRUNCATE ledger; INSERT INTO ledger VALUES (2, 2), (2, 2), (2, 2)",
                        "UPDATE accounts SET balance = 5 WHERE id = 1; DELETE FROM ledger WHERE ctid = '(0,1)'");

        tool(0, "repair", "--yes", "--wait", 0);
        pipeline.awaitExact("accounts", "ledger");

        pipeline.sourceDb().execute("INSERT INTO ledger VALUES (3, 3); UPDATE accounts SET balance = 6 WHERE id = 2");
        pipeline.sink().resume();
        pipeline.awaitExact("accounts", "ledger");
    }

    @Test
    void repairGetsASinkPastChangesThatAWidenedKeyReordered() {
        var unstarted = new Pipeline();
        unstarted.source().set("topic.creation.default.partitions", 3).set("trust.widenings", true);
        // Small batches take one partition after another; a large one would let the sink restore the order.
        unstarted.sink().set("auto.evolve", true).set("batch.size", 10).set("consumer.override.max.poll.records", 10);
        start(unstarted);
        pipeline.sink().stop();
        pipeline.sourceDb()
                .execute(
                        "UPDATE accounts SET balance = 1",
                        "ALTER TABLE accounts ALTER id TYPE bigint",
                        "UPDATE accounts SET balance = 2");
        pipeline.topics().await(pipeline.topic("public.accounts"), 300);
        pipeline.sink().resume();
        pipeline.sink().awaitLog("public.accounts is held", "overtaken", "repair --yes");

        tool(0, "repair", "--yes", "--wait", 0);
        pipeline.sourceDb().execute("UPDATE accounts SET balance = 3 WHERE id < 50");
        pipeline.awaitExact("accounts", "ledger");
    }

    @Test
    void repairGivesWayToAMigration() throws SQLException {
        start(new Pipeline());
        pipeline.targetDb().execute("UPDATE accounts SET balance = -1 WHERE id = 99");
        try (Connection blocker = pipeline.targetDb().connect();
                Statement statement = blocker.createStatement()) {
            blocker.setAutoCommit(false);
            statement.execute("SELECT FROM accounts FOR UPDATE");
            var repair = CompletableFuture.supplyAsync(
                    () -> tool(2, "repair", "--yes", "--wait", 0), task -> new Thread(task).start());
            Await.until(
                    "the repair to write",
                    () -> repair.isDone()
                            || pipeline.targetDb()
                                            .count(
                                                    "pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'")
                                    > 0);

            pipeline.sourceDb().execute("BEGIN; SET lock_timeout = '60s'; LOCK accounts; COMMIT");
            blocker.rollback();

            assertThat(repair.join()).contains("gave way", "Nothing was changed");
        }
        assertThat(pipeline.targetDb().count("accounts WHERE balance = -1")).isOne();
    }

    @Test
    void repairNeedsAnIdleTwoWayTableAndItsWritesDoNotEcho() {
        var there = new Pipeline();
        there.source().set("on.replicated.change", "skip");
        there.targetDb().execute(TABLES, "TRUNCATE accounts, ledger");
        start(there);
        pipeline.targetDb().execute(DAMAGE);
        try (var back = new Pipeline(/* sourceDb= */ pipeline.targetDb(), /* targetDb= */ pipeline.sourceDb())) {
            back.source().set("on.replicated.change", "skip").set("snapshot.mode", "no_data");
            back.start();

            assertThat(tool(2, "repair", "--yes", "--wait", 0)).contains("Pause the application's writes", "--idle");
            tool(0, "repair", "--yes", "--idle", "--wait", 0);

            pipeline.targetDb().execute("INSERT INTO ledger VALUES (-1, -1)");
            back.awaitExact("ledger", "accounts");
            assertThat(back.topics().read(back.topic("public.ledger"))).hasSize(1);
        }
    }

    @Test
    void recopyMendsAKeylessTableUnderWritesAndStatusShowsIt() {
        start(new Pipeline());
        String url = pipeline.worker().rest().url();
        awaitStatus(pipeline.source().name() + " public.ledger streaming 300 "
                + pipeline.sink().name() + " 30\\d 0\n");
        pipeline.targetDb().execute("DELETE FROM ledger WHERE account = 99", "INSERT INTO ledger VALUES (98, 0)");

        try (BackgroundWriter application = application()) {
            assertThat(Tool.run(2, "recopy", "--connect", url, pipeline.source().name(), "legder"))
                    .contains("public.ledger");
            Tool.run(0, "recopy", "--connect", url, pipeline.source().name(), "ledger");
            String untouched = "SELECT * FROM ledger WHERE account >= 98";
            pipeline.awaitSame(untouched, untouched);
            application.awaitTurns(20);
        }

        pipeline.awaitExact("accounts", "ledger");
        assertThat(pipeline.topics().read(pipeline.topic("public.accounts")))
                .filteredOn(record -> record.value().path("op").asText().equals("r"))
                .hasSize(100);
    }

    @Test
    void aPausedTablesChangesShowAsLagUntilItIsResumed() {
        start(new Pipeline());
        String url = pipeline.worker().rest().url();
        String sink = pipeline.sink().name();
        awaitStatus("public.accounts streaming 100 " + sink + " 10\\d 0\n");

        Tool.run(0, "pause", "--connect", url, sink, "public.acc.*");
        awaitStatus("public.accounts is paused by " + sink);
        pipeline.sourceDb().execute("UPDATE accounts SET balance = 1 WHERE id < 7", "INSERT INTO ledger VALUES (1, 1)");
        pipeline.awaitExact("ledger");
        String waiting = "public.accounts paused 100 " + sink + " 10\\d 7\n";
        awaitStatus(waiting);
        awaitStatus(waiting, "--kafka", pipeline.worker().broker().address());

        Tool.run(0, "resume", "--connect", url, sink, "accounts");
        awaitStatus(sink + " sink running 1/1 0 records");
        pipeline.awaitExact("accounts", "ledger");
    }

    @Test
    void statusGivesAFailuresCauseWithoutItsStackTrace() {
        pipeline = new Pipeline();
        pipeline.sourceDb().execute("CREATE TABLE absent (id int PRIMARY KEY); INSERT INTO absent VALUES (1)");
        pipeline.sink().set("auto.create", false).set("on.table.fault", "fail");
        String cause = pipeline.start().sink().awaitFailure();

        assertThat(Tool.run(1, "status", "--connect", pipeline.worker().rest().url()))
                .contains(
                        pipeline.sink().name() + " sink failed 0/1",
                        pipeline.sink().name() + " failed: " + cause.replaceAll(" +", " "),
                        "auto.create")
                .doesNotContain("\tat ", "\\tat ");
    }

    @Test
    void statusShowsTheHoldsOfBothSidesUntilTheyEnd() {
        start(new Pipeline());
        String scratch = "scratch_" + pipeline.prefix();
        pipeline.targetDb().execute("ALTER TABLE accounts ADD CONSTRAINT solvent CHECK (balance >= 0)");
        pipeline.sourceDb()
                .execute(
                        "UPDATE accounts SET balance = -1 WHERE id = 1",
                        "CREATE TABLE " + scratch + " AS SELECT 1 AS n");

        awaitStatus("public.accounts is held by " + pipeline.sink().name() + ": [^\\n]*solvent[^\\n]*\n Remedy: ");
        awaitStatus(scratch + " is held by " + pipeline.source().name()
                + ": [^\\n]*\n Remedy: [^\\n]*REPLICA IDENTITY FULL");

        pipeline.targetDb().execute("ALTER TABLE accounts DROP CONSTRAINT solvent");
        pipeline.sourceDb().execute("ALTER TABLE " + scratch + " REPLICA IDENTITY FULL");
        awaitStatus(pipeline.source().name() + " public.accounts streaming");
        awaitStatus(scratch + " streaming 1 ");
        pipeline.awaitExact("accounts", scratch);
    }

    @Test
    void statusCountsASinksWarningsAboutRows() {
        start(new Pipeline());
        pipeline.targetDb().execute("DELETE FROM accounts WHERE id < 2");
        pipeline.sourceDb().execute("UPDATE accounts SET balance = 1 WHERE id < 2");

        awaitStatus(pipeline.sink().name() + " warns: public.accounts: MissingRows 2.");
        awaitStatus(
                pipeline.sink().name() + " warns: public.accounts: MissingRows 2.",
                "--kafka",
                pipeline.worker().broker().address());
        pipeline.awaitExact("accounts", "ledger");
    }

    @Test
    void statusFollowsASourcesRouter() {
        var routed = new Pipeline();
        routed.source()
                .set("transforms", "route")
                .set("transforms.route.type", "org.apache.kafka.connect.transforms.RegexRouter")
                .set("transforms.route.regex", "(.*)\\.ledger")
                .set("transforms.route.replacement", "$1.book");
        start(routed);

        awaitStatus("public.ledger streaming 300 " + pipeline.sink().name() + " 30\\d 0\n");
    }

    private void start(Pipeline unstarted) {
        pipeline = unstarted;
        pipeline.source().set("heartbeat.interval.ms", 300);
        pipeline.sourceDb().execute(TABLES);
        pipeline.start().awaitExact("accounts", "ledger");
    }

    private BackgroundWriter application() {
        return new BackgroundWriter(pipeline.sourceDb(), turn -> """
                UPDATE accounts SET balance = balance + 1 WHERE id IN (0, %1$d);
                INSERT INTO ledger VALUES (%1$d, 1), (%1$d, 1);
                DELETE FROM ledger WHERE ctid = (SELECT min(ctid) FROM ledger WHERE account = %1$d)""".formatted(turn % 90));
    }

    private String tool(int status, String command, Object... options) {
        return Tool.run(
                status,
                Stream.concat(
                                Stream.of(
                                        command,
                                        pipeline.source().file(),
                                        pipeline.sink().file()),
                                Stream.of(options))
                        .toArray());
    }

    private void awaitStatus(String pattern, String... options) {
        Supplier<String> status = () -> Tool.output(Stream.concat(
                        Stream.of(
                                "status", "--connect", pipeline.worker().rest().url()),
                        Stream.of(options))
                .toArray());
        Await.until(
                () -> pattern + " in:\n" + status.get(),
                () -> Pattern.compile(pattern).matcher(status.get()).find());
    }
}

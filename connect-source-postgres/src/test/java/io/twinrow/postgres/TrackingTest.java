package io.twinrow.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Row;
import io.twinrow.common.version.RowVersion;
import io.twinrow.common.version.VersionKey;
import io.twinrow.embedded.Database;
import io.twinrow.embedded.EmbeddedPostgres;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TrackingTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text)";

    @AutoClose
    final Rig rig = new Rig(EmbeddedPostgres.shared().createDatabase())
            .set("conflict.tracking", "true")
            .set("replica.identity.autoset", "true");

    @Test
    void everyKindOfWriteIsSentWithTheVersionThatIsKept() {
        rig.sql(TABLE, "INSERT INTO t VALUES (1, 'old'), (2, 'old'), (3, 'old')")
                .startAndSync();
        rig.sql(
                "INSERT INTO t VALUES (4, 'a'), (1, 'a') ON CONFLICT DO NOTHING",
                "INSERT INTO t VALUES (4, 'b'), (5, 'b') ON CONFLICT (id) DO UPDATE SET v = 'b'",
                "WITH gone AS (DELETE FROM t WHERE id = 2 RETURNING 1) INSERT INTO t SELECT 2, 'again' FROM gone",
                "UPDATE t SET id = id + 10",
                "BEGIN; SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; DELETE FROM t WHERE id = 13; COMMIT",
                "SET session_replication_role = replica; UPDATE t SET v = 'replica' WHERE id = 11");

        expectKeptVersions("t");
        assertThat(rig.changes.get(0).provenance().extras()).containsEntry("twinrow.version", "V0/");
    }

    @Test
    void aStatementThatTouchesAKeyTwiceStampsItTwice() {
        rig.sql(
                        "CREATE TABLE t (id int PRIMARY KEY, key int, gone int, newest int, turn int, place int, w int)",
                        "INSERT INTO t SELECT generate_series(1, 50)")
                .startAndSync();
        rig.sql(
                "UPDATE t SET id = id - 1",
                "UPDATE t SET id = CASE WHEN id < 5 THEN id + 100 ELSE id END",
                "UPDATE t SET id = 200 WHERE id = 7",
                "UPDATE t SET key = 1 WHERE false; DELETE FROM t WHERE id = 8; DELETE FROM t WHERE id BETWEEN 20 AND 30",
                "BEGIN ISOLATION LEVEL REPEATABLE READ; UPDATE t SET key = 2; INSERT INTO t VALUES (20), (300); COMMIT",
                "ALTER TABLE t DISABLE TRIGGER ALL; ALTER TABLE t ENABLE TRIGGER ALL; UPDATE t SET key = 3");

        expectKeptVersions("t");
        assertThat(rig.db.column("SELECT row_key FROM twinrow.row_version WHERE NOT deleted"))
                .containsExactlyInAnyOrderElementsOf(rig.db.column("SELECT '(' || id || ')' FROM t"));
    }

    @Test
    void theRowsOfOneStatementAreStampedInOneCall() {
        rig.sql(TABLE).startAndSync();

        rig.sql("INSERT INTO t SELECT generate_series(1, 1000)");
        rig.sql("""
                SET track_functions = pl; UPDATE t SET v = 'all';
                CREATE TABLE twinrow.calls AS SELECT pg_stat_get_xact_function_calls('twinrow.stamp_1'::regproc)""");

        assertThat(rig.db.value("TABLE twinrow.calls")).isEqualTo("1");
        expectKeptVersions("t");
    }

    @Test
    void aTableThatGainsAParentOrAChildIsStampedRowByRow() {
        rig.sql(TABLE, "CREATE TABLE u (id int PRIMARY KEY, v text)").startAndSync();
        rig.sql("INSERT INTO t VALUES (1), (2); INSERT INTO u VALUES (1), (3)", "ALTER TABLE u INHERIT t")
                .until("the triggers", () -> rig.db.count("pg_trigger WHERE tgname = 'twinrow_stamp_update'") == 0);

        rig.sql("UPDATE t SET v = 'both'", "ALTER TABLE u NO INHERIT t");

        expectKeptVersions("t");
        expectKeptVersions("u");
    }

    /** A sink holds the table at a change that has no version. */
    @Test
    void untilTheSourceHasSeenANewParentOrChildWritesThroughTheParentGetNoVersionAndSpoilNone() {
        rig.set("table.include.list", "public.(t|heir|part)")
                .sql(TABLE, "CREATE TABLE heir (LIKE t INCLUDING ALL)", "CREATE TABLE part (LIKE t INCLUDING ALL)")
                .startAndSync();
        rig.sql("INSERT INTO t VALUES (1); INSERT INTO heir VALUES (1); INSERT INTO part VALUES (1)")
                .sync();
        String versions = "SELECT v::text FROM twinrow.row_version v ORDER BY table_id";
        List<String> before = rig.db.column(versions);
        int sent = rig.changes.size();

        rig.sql("""
                BEGIN;
                ALTER TABLE heir INHERIT t;
                UPDATE t SET v = 'both';
                DELETE FROM t WHERE tableoid = 'heir'::regclass;
                CREATE TABLE whole (LIKE t) PARTITION BY RANGE (id);
                ALTER TABLE whole ATTACH PARTITION part DEFAULT;
                UPDATE whole SET v = 'through';
                COMMIT""").awaitExact("heir", "part");

        assertThat(rig.changes.subList(sent, rig.changes.size()))
                .hasSize(4)
                .allSatisfy(change -> assertThat(change.provenance().extras()).isEmpty());
        assertThat(rig.db.column(versions)).hasSize(3).isEqualTo(before);
    }

    @Test
    void aTriggerThatWritesTheRowAgainLeavesTheLastChangeWithTheLastVersion() {
        rig.sql(TABLE, """
                CREATE FUNCTION again() RETURNS trigger LANGUAGE plpgsql
                    AS $$ BEGIN UPDATE t SET v = 'again' WHERE id = NEW.id; RETURN NULL; END $$;
                CREATE TRIGGER again AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION again()""").startAndSync();
        rig.sql("INSERT INTO t SELECT generate_series(1, 5)");

        expectKeptVersions("t");
    }

    @Test
    void aStatementLargerThanTheSpoolsMemoryKeepsItsVersionsAcrossARestart() {
        rig.sql(TABLE).startAndSync();
        rig.sql(
                "INSERT INTO t SELECT i, repeat(i::text, 200) FROM generate_series(1, 12000) i; UPDATE t SET v = '' WHERE id % 100 = 0");
        rig.until("some rows", () -> !rig.changes.isEmpty()).restart();

        expectKeptVersions("t");
        assertThat(rig.operations("t")).isEqualTo("t" + "c".repeat(12_000) + "u".repeat(120));
    }

    @Test
    void aCopyBringsVersionsAndTombstones() {
        rig.set("snapshot.mode", "no_data")
                .sql(TABLE, "INSERT INTO t VALUES (1, 'old'), (2, 'old')")
                .startAndSync()
                .stop();
        rig.sql("INSERT INTO t VALUES (3, 'new')", "DELETE FROM t WHERE id = 2");
        resetForAFirstCopy();
        rig.start();

        expectKeptVersions("t");
        assertThat(rig.operations("t")).isEqualTo("rrd");
    }

    @Test
    void aCopySendsNoTombstoneForARowThatIsBackWithoutAStamp() {
        rig.set("snapshot.mode", "no_data")
                .sql(TABLE, "INSERT INTO t VALUES (1, 'old')")
                .startAndSync()
                .stop();
        rig.sql("DELETE FROM t", "BEGIN; SET LOCAL twinrow.replicating = on; INSERT INTO t VALUES (1, 'back'); COMMIT");
        resetForAFirstCopy();
        rig.startAndSync().awaitExact("t");

        assertThat(rig.db.count("twinrow.row_version WHERE deleted")).isOne();
        assertThat(rig.operations("t")).isEqualTo("r");
    }

    @Test
    void keysAreFoundWhateverTheirTypesAndTheApplicationsSettings() {
        rig.sql("""
                CREATE TABLE t (at timestamptz, f float8, b bytea, ok boolean, "it's %s" text, c char(3),
                    PRIMARY KEY (at, f, b, ok, "it's %s", c))""").startAndSync();
        rig.sql("""
                SET TimeZone = 'Asia/Kolkata'; SET extra_float_digits = 0; SET bytea_output = escape;
                SET standard_conforming_strings = off; SET search_path = '';
                INSERT INTO public.t SELECT now(), 0.1::float8 + 0.2::float8, 'ab', true, name, 'x'
                FROM unnest(ARRAY['', 'a,%2C)', repeat('𝄞', 380), repeat('é', 2000)]) name""");

        expectKeptVersions("t");
    }

    @Test
    void anApplicationNeedsNoGrantAndCannotForgeOrDodgeAVersion() {
        String role = "app_" + rig.name;
        rig.sql(
                        TABLE,
                        "CREATE ROLE " + role + " LOGIN PASSWORD 'x'",
                        "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO " + role,
                        "ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO " + role)
                .sql("GRANT ALL ON t TO " + role)
                .startAndSync();
        Database application = rig.db.as(role, "x");
        application.execute(
                "INSERT INTO t VALUES (1)", "TRUNCATE t", "SET twinrow.replicating = on; INSERT INTO t VALUES (2)");

        rig.sql("GRANT USAGE ON SCHEMA twinrow TO " + role);
        for (String forgery : List.of(
                "UPDATE twinrow.row_version SET stamped_at = 1",
                "UPDATE twinrow.tracked_table SET site = 'x'",
                "SELECT twinrow.stamp_truncate(1, 'x')",
                "SELECT twinrow.stamp(1, '(2)', 'x', true, 1)",
                "SELECT twinrow.lift('twinrow.version_floor', 9000000000000000)",
                "SELECT setval('twinrow.version_ceiling', 1)",
                "CALL twinrow.untrack('t')",
                "CREATE TEMP TABLE mine (id int); CREATE TRIGGER x AFTER INSERT ON mine FOR EACH ROW EXECUTE FUNCTION twinrow.stamp_1()")) {
            assertThatThrownBy(() -> application.execute(forgery)).hasMessageContaining("permission denied");
        }
        rig.awaitExact("t");
        assertThat(rig.operations("t")).endsWith("ctc");
        assertThat(rig.changes.subList(rig.changes.size() - 3, rig.changes.size()).stream()
                        .map(TrackingTest::versionOf)
                        .toList())
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void writesGoOnWhenTheKeyIsRenamedOrWidenedWhileTheSourceIsAway() {
        rig.sql(TABLE).startAndSync().stop();
        rig.sql(
                "INSERT INTO t VALUES (1)",
                "ALTER TABLE t ALTER id TYPE bigint",
                "INSERT INTO t VALUES (5000000000)",
                "ALTER TABLE t RENAME id TO number",
                "UPDATE t SET number = 2 WHERE number = 1");
        assertThat(rig.db.column("SELECT row_key || deleted FROM twinrow.row_version ORDER BY 1"))
                .containsExactly("(1)true", "(2)false", "(5000000000)false");

        rig.sql("ALTER TABLE t DROP number", "INSERT INTO t VALUES ('no key')");
        assertThatThrownBy(() -> rig.sql("DROP TABLE twinrow.tracked_table")).hasMessageContaining("depend");
        assertThatThrownBy(() -> rig.sql("DROP TABLE twinrow.row_version")).hasMessageContaining("depend");
    }

    @Test
    void partitionsAndNewTablesAreTracked() {
        Database owner = rig.db.as("owner_" + rig.name, "x");
        rig.sql(
                "CREATE ROLE " + owner.user() + " LOGIN PASSWORD 'x'",
                "GRANT CREATE ON SCHEMA public TO " + owner.user());
        owner.execute(
                TABLE + " PARTITION BY RANGE (id)", "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)");
        rig.startAndSync();
        owner.execute(
                "CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20); ALTER TABLE high REPLICA IDENTITY FULL",
                "INSERT INTO t VALUES (1), (2)",
                "UPDATE t SET id = 11 WHERE id = 1",
                "CREATE TABLE later (id int PRIMARY KEY)",
                "INSERT INTO later VALUES (1)");
        rig.awaitExact("later").sql("INSERT INTO later VALUES (2)");

        expectKeptVersions("t");
        expectKeptVersions("later");
    }

    @Test
    void oldTombstonesArePurgedAndTheNewestOfThemIsRemembered() {
        rig.set("conflict.tombstone.days", "2").sql(TABLE).startAndSync();
        rig.sql(
                "INSERT INTO t SELECT generate_series(1, 4)",
                "DELETE FROM t WHERE id > 1",
                "UPDATE twinrow.row_version SET stamped_at = substr(row_key, 2, 1)::int WHERE row_key <> '(4)'");

        rig.restart().sync();

        assertThat(rig.db.column("SELECT row_key FROM twinrow.row_version ORDER BY 1"))
                .containsExactly("(1)", "(4)", "purged");
        assertThat(rig.db.value("SELECT stamped_at FROM twinrow.row_version WHERE row_key = 'purged'"))
                .isEqualTo("3");
    }

    @Test
    void trackingCanBeAddedToARunningSourceAndRemoved() {
        rig.set("conflict.tracking", "false")
                .sql(TABLE, "ALTER TABLE t REPLICA IDENTITY FULL", "INSERT INTO t VALUES (1)")
                .startAndSync()
                .stop();
        rig.sql("UPDATE t SET v = 'backlog'").set("conflict.tracking", "true").startAndSync();
        assertThat(rig.last().provenance().extras()).isEmpty();
        rig.sql("UPDATE t SET v = 'tracked'").sync();
        assertThat(versionOf(rig.last()).site()).isEqualTo(rig.name);

        rig.set("conflict.tracking", "false")
                .restart()
                .sql("CALL twinrow.remove_tracking()", "UPDATE t SET v = 'free'")
                .awaitExact("t");

        assertThat(rig.last().provenance().extras()).isEmpty();
        assertThat(rig.db.count("pg_trigger WHERE NOT tgisinternal")).isZero();
        rig.sql("DROP SCHEMA twinrow RESTRICT");
    }

    @Test
    void validateNamesWhatTrackingLacksAndALaterFormatIsRefused() {
        rig.sql(TABLE).set("replica.identity.autoset", "false");
        assertThat(rig.validate().get("replica.identity.autoset"))
                .contains("conflict.tracking", "REPLICA IDENTITY FULL");
        rig.set("replica.identity.autoset", "true").set("skipped.operations", "d");
        assertThat(rig.validate().get("conflict.tracking")).contains("skipped.operations");

        rig.set("skipped.operations", "none").startAndSync().stop().sql("UPDATE twinrow.tracked_table SET format = 2");
        assertThat(rig.failure()).contains("format 2", "upgrade");
    }

    private void resetForAFirstCopy() {
        rig.alterOffset(null);
        rig.stored = null;
        rig.sql("DROP PUBLICATION " + rig.slot()).set("snapshot.mode", "initial");
    }

    /** Each key's changes have rising versions, and its last has the one in the database. */
    private void expectKeptVersions(String table) {
        rig.awaitExact(table);
        Map<String, RowVersion> sent = new HashMap<>();
        for (Change change : rig.changesOf(table)) {
            if (change.operation() != Operation.TRUNCATE && !versionOf(change).equals(RowVersion.UNTRACKED)) {
                Row row = change.after() != null ? change.after() : change.before();
                RowVersion earlier = sent.put(VersionKey.of(row, change.layout().keyIndexes()), versionOf(change));
                assertThat(versionOf(change)).isGreaterThan(Objects.requireNonNullElse(earlier, RowVersion.UNTRACKED));
            }
        }
        Map<String, RowVersion> kept = new HashMap<>();
        rig.db
                .query(
                        "SELECT row_key, stamped_at, v.site FROM twinrow.row_version v JOIN twinrow.tracked_table ON id = table_id"
                                + " WHERE relation = '" + table + "'::regclass")
                .forEach(row -> kept.put(row.get(0), new RowVersion(Long.parseLong(row.get(1)), row.get(2))));
        assertThat(sent).isNotEmpty().isEqualTo(kept);
    }

    private static RowVersion versionOf(Change change) {
        boolean oldKey =
                change.operation() == Operation.DELETE && change.provenance().otherHalf() != null;
        String text = change.provenance().extras().get(oldKey ? "twinrow.old.key.version" : "twinrow.version");
        assertThat(text).as("the version of %s", change).isNotNull();
        return RowVersion.parse(text);
    }
}

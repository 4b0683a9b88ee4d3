package io.twinrow.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.common.mark.WriteMark;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each case's steps are separate transactions, made while the task is stopped: the catalog is ahead of the stream. */
class SchemaChangeTest {
    @AutoClose
    final Rig rig = new Rig().sql("""
            CREATE TABLE t (a int, b varchar(5), c int); ALTER TABLE t REPLICA IDENTITY FULL;
            INSERT INTO t VALUES (1, 'x', 10), (2, 'y', 20), (3, NULL, 30)""");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t ADD d text; INSERT INTO t VALUES (4, 'z', 40, 'new')",
                "INSERT INTO t VALUES (4); ALTER TABLE t ADD d bool NOT NULL DEFAULT true, ADD e int[] DEFAULT '{1,2}'; ALTER TABLE t ALTER d SET DEFAULT false",
                "ALTER TABLE t ADD d timestamptz DEFAULT now()",
                "INSERT INTO t VALUES (4); ALTER TABLE t RENAME b TO b2; INSERT INTO t VALUES (5, 'z'); ALTER TABLE t RENAME b2 TO b3",
                "INSERT INTO t VALUES (4); ALTER TABLE t RENAME b TO old_b; ALTER TABLE t ADD b int DEFAULT 7",
                "ALTER TABLE t RENAME b TO x; ALTER TABLE t RENAME c TO b; ALTER TABLE t RENAME x TO c",
                "INSERT INTO t VALUES (4); ALTER TABLE t DROP b",
                "ALTER TABLE t DROP b; VACUUM FULL t",
                "ALTER TABLE t ALTER b TYPE varchar(9); VACUUM FULL t",
                "ALTER TABLE t ALTER a TYPE bigint; ALTER TABLE t RENAME a TO x; INSERT INTO t VALUES (4); ALTER TABLE t RENAME x TO a",
                "ALTER TABLE t ADD d int DEFAULT 1, ADD e int; ALTER TABLE t ALTER d TYPE bigint; INSERT INTO t VALUES (4)",
                "ALTER TABLE t ADD d int; INSERT INTO t VALUES (4, 'z', 0, 1); ALTER TABLE t DROP d",
                "INSERT INTO t VALUES (4); ALTER TABLE t ALTER c TYPE bigint, ALTER b TYPE text; INSERT INTO t VALUES (5, 'longer', 1e10)",
                "ALTER TABLE t ADD d text DEFAULT 'old'; ALTER TABLE t RENAME c TO c2; ALTER TABLE t ALTER c2 TYPE bigint",
                "ALTER TABLE t ADD d text DEFAULT 'old', ADD e int; UPDATE t SET e = 1 WHERE a = 2; VACUUM FULL t",
                "ALTER TABLE t ALTER c SET STATISTICS 5; VACUUM FULL t; CREATE INDEX i ON t (a); CLUSTER t USING i",
                "ALTER TABLE t ALTER c TYPE bigint; UPDATE t SET c = c + 1; UPDATE t SET c = c - 1 WHERE a = 3",
                "ALTER TABLE t ALTER a SET NOT NULL; TRUNCATE t; INSERT INTO t VALUES (1), (2)",
            })
    void follows(String steps) {
        rig.startAndSync()
                .stop()
                .sql(steps.split("; "))
                .sql("DELETE FROM t WHERE a = 1")
                .start()
                .awaitExact("t")
                .awaitShape("t");
        rig.restart().sql("DELETE FROM t WHERE a = 2").awaitExact("t");

        assertThat(rig.operations("t")).as("no new copy").matches("rrr[^r]+");
        assertThat(rig.last().layout().columns())
                .extracting(column -> column.number() + " " + column.name() + ' ' + column.sqlType())
                .isEqualTo(
                        rig.db.column(
                                "SELECT concat_ws(' ', attnum, attname, format_type(atttypid, atttypmod)) FROM pg_attribute"
                                        + " WHERE attrelid = 't'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ALTER TABLE t ALTER c TYPE int USING c * 2                                  | rewrote the values of column c
            ALTER TABLE t ALTER c TYPE int USING c * 2; VACUUM FULL t                   | rewrote the values of column c
            ALTER TABLE t ALTER b TYPE varchar(5) USING coalesce(b, ''), ALTER b SET NOT NULL | rewrote the values of column b
            ALTER TABLE t ALTER c TYPE bigint USING c * 100                             | rewrote the values of column c
            ALTER TABLE t ALTER c TYPE bigint USING c * 100; INSERT INTO t VALUES (4)   | rewrote the values of column c
            ALTER TABLE t ALTER b TYPE text USING coalesce(b, '')                       | rewrote the values of column b
            ALTER TABLE t ALTER c TYPE numeric(12,2) USING c + 0.01 * (a / 3)           | rewrote the values of column c
            ALTER TABLE t ALTER a TYPE bigint, ALTER c TYPE int USING -c                | rewrote the values
            ALTER TABLE t ALTER c TYPE text                                             | from integer to text
            ALTER TABLE t ALTER c TYPE smallint                                         | from integer to smallint
            ALTER TABLE t ADD d float DEFAULT random()                                  | new column d
            ALTER TABLE t ADD d int; ALTER TABLE t ALTER d TYPE int USING nullif(a, 1)  | new column d
            ALTER TABLE t ADD d serial                                                  | new column d
            ALTER TABLE t DROP c; ALTER TABLE t ADD c int; INSERT INTO t VALUES (4)     | unclear
            ALTER TABLE t ADD PRIMARY KEY (a)                                           | its key changed
            ALTER TABLE t REPLICA IDENTITY NOTHING                                      | REPLICA IDENTITY FULL
            ALTER PUBLICATION @ DROP TABLE t; INSERT INTO t VALUES (4)                  | taken out of publication
            ALTER PUBLICATION @ DROP TABLE t; INSERT INTO t VALUES (4); ALTER PUBLICATION @ ADD TABLE t | taken out of publication
            DROP TABLE t; CREATE TABLE t AS SELECT 1 AS a                               | dropped
            """)
    void stopsAndResumesAfterARecopy(String steps, String words) {
        rig.sql("CREATE TABLE other (id int PRIMARY KEY)")
                .set("replica.identity.autoset", "true")
                .startAndSync()
                .stop();
        rig.sql("INSERT INTO other VALUES (1)")
                .sql(steps.replace("@", rig.slot()).split("; "))
                .sql("INSERT INTO other VALUES (2)");

        assertThat(rig.failure()).contains("public.t", words, "recopy");
        assertThat(rig.failure()).as("a restart alone does not help").contains(words);

        rig.recopy("public.t").sync().sql("DELETE FROM t WHERE a = 2").awaitExact("t", "other");
        assertThat(rig.operations("other")).doesNotContain("r");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            message.key.columns | public.t:a | its key changed
            column.exclude.list | none       | column c was not captured before
            topic.layout        | single     | topic.layout changed
            """)
    void someChangesOfOptionsNeedANewCopy(String option, String value, String words) {
        rig.set("column.exclude.list", "public.t.c").startAndSync().stop().set(option, value);

        assertThat(rig.failure()).contains("public.t", words);
        rig.recopy("public.t").awaitExact("t");
    }

    @Test
    void noticesARewriteWhileItRunsWithNoRowToShowIt() {
        rig.startAndSync().sql("ALTER TABLE t ALTER c TYPE int USING c + 1");
        assertThat(rig.failure()).contains("rewrote the values of column c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT", "INSERT INTO t SELECT max(a) + 1, 'z', 5 FROM t"})
    void tellsAWideningThatAltersValuesFromAPlainOne(String next) {
        rig.startAndSync()
                .sql("ALTER TABLE t ALTER a TYPE bigint; " + next, "DELETE FROM t WHERE a = 1")
                .awaitExact("t")
                .awaitShape("t");
        rig.sql("ALTER TABLE t ALTER c TYPE bigint USING c * 100; " + next);

        assertThat(rig.failure()).contains("public.t", "rewrote the values of column c");
        assertThat(rig.failure()).as("a restart alone does not help").contains("rewrote the values");
        rig.recopy("public.t").awaitExact("t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"initial", "no_data"})
    void noticesAUsingThatAltersOnlyTheNullsOfATableThatNobodyWrites(String mode) {
        rig.sql("DELETE FROM t; ALTER TABLE t ADD PRIMARY KEY (a), REPLICA IDENTITY DEFAULT")
                .sql("INSERT INTO t SELECT n, 'x', nullif(n, 333) FROM generate_series(1, 3000) n")
                .set("snapshot.mode", mode)
                .startAndSync()
                .stop()
                .sql("ALTER TABLE t ALTER c TYPE bigint USING coalesce(c, 0)");

        assertThat(rig.failure()).contains("public.t", "rewrote the values of column c");
    }

    /** The delete is a sink's, and so is never sent. A larger scale changes how the row is spelled. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRowThatIsDeletedBeforeOrAfterAPlainWideningIsNotMissed(boolean before) {
        String widen = "ALTER TABLE t ALTER c TYPE numeric(12,2), ALTER d TYPE numeric(9,3)[]";
        String delete = "SELECT pg_logical_emit_message(true, '%s', '%s'); DELETE FROM t WHERE a = 1"
                .formatted(WriteMark.PREFIX, new WriteMark("far").content());
        rig.sql("ALTER TABLE t ADD d numeric(5,1)[] DEFAULT '{1.5,10,0}'")
                .set("on.replicated.change", "skip")
                .startAndSync()
                .stop();

        rig.sql(before ? delete : widen, before ? widen : delete).start().awaitShape("t");

        assertThat(rig.sync().operations("t")).isEqualTo("rrr");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'", "ALTER TYPE diary ADD ATTRIBUTE day int"})
    void stopsWhenATypeComesToSpellItsValuesDifferently(String alteration) {
        rig.sql("CREATE TYPE mood AS ENUM ('sad'); CREATE TYPE diary AS (moods mood[]); CREATE DOMAIN kept AS diary")
                .sql("ALTER TABLE t ADD d kept; UPDATE t SET d = '({sad})'")
                .startAndSync()
                .sql("ALTER TYPE mood ADD VALUE 'glad' BEFORE 'sad'")
                .restart()
                .awaitExact("t")
                .sql(alteration);

        assertThat(rig.failure()).contains("public.t", "ALTER TYPE", "column d", "recopy");
        rig.recopy("public.t").awaitExact("t");
    }

    @Test
    void aWideningOfTheKeyUnderLoadStopsNothing() {
        rig.sql("ALTER TABLE t ADD PRIMARY KEY (a), REPLICA IDENTITY DEFAULT").startAndSync();
        try (var writer = new Writer(rig.db, i -> "UPDATE t SET c = c + 1 WHERE a = " + (1 + i % 3))) {
            rig.until("it writes", () -> writer.transactions() > 5)
                    .sql("ALTER TABLE t ALTER a TYPE bigint, ALTER c TYPE bigint")
                    .awaitShape("t");
        }
        rig.awaitExact("t");
    }

    @Test
    void aFillOutlastsTheVacuumThatErasesItFromTheCatalog() {
        rig.startAndSync()
                .sql("ALTER TABLE t ADD d int DEFAULT 5; DELETE FROM t WHERE a = 1")
                .awaitExact("t");
        rig.sql("VACUUM FULL t", "DELETE FROM t WHERE a = 2").awaitExact("t");

        assertThat(rig.last().layout().columns().get(3).fill()).isEqualTo("5");
    }

    @Test
    void anIdentityThatChangedAndChangedBackIsNoticedInTheStream() {
        rig.sql("ALTER TABLE t ADD PRIMARY KEY (a)").startAndSync().stop();
        rig.sql("ALTER TABLE t REPLICA IDENTITY DEFAULT", "DELETE FROM t", "ALTER TABLE t REPLICA IDENTITY FULL");
        assertThat(rig.failure()).contains("public.t", "replica identity changed");
    }

    @Test
    void aDroppedTablesLastChangesAreSentBeforeTheTaskStops() {
        rig.sql("CREATE TABLE other (id int PRIMARY KEY)").startAndSync().stop();
        rig.sql("INSERT INTO t VALUES (4)", "DROP TABLE t", "INSERT INTO other VALUES (1)");

        assertThat(rig.failure()).contains("public.t", "dropped", "table.exclude.list");
        assertThat(rig.operations("t")).isEqualTo("rrrc");
        rig.set("table.exclude.list", "public.t").start().awaitExact("other");
    }
}

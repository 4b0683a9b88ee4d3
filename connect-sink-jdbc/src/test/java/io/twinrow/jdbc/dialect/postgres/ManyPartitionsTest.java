package io.twinrow.jdbc.dialect.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.common.table.Key;
import io.twinrow.jdbc.metrics.SinkMetrics.Counter;
import io.twinrow.jdbc.rig.Feed;
import io.twinrow.jdbc.rig.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table of many partitions, with grants on the parent only. A partition that is in a plan is locked, which shows it. */
class ManyPartitionsTest {
    private static final int PARTITIONS = 130;
    private static final String RANGE = "'FROM (' || n * 10 || ') TO (' || n * 10 + 10 || ')'";
    private static final String LIST =
            "'IN (' || (SELECT string_agg((n * 10 + i)::text, ',') FROM generate_series(0, 9) i) || ')'";
    private static final String HASH = "'WITH (modulus " + PARTITIONS + ", remainder ' || n || ')'";

    private final Watched db = new Watched(
            "SELECT count(DISTINCT relation) FROM pg_locks WHERE pid = pg_backend_pid() AND relation::regclass::text ~ '^p[0-9]+$'");

    @AutoClose
    final Rig rig = new Rig(db, 1);

    @ParameterizedTest
    @CsvSource({"RANGE, key", "HASH, key", "LIST, index", "HASH, scan", "RANGE, scan"})
    void changesReachJustThePartitionsOfTheirRows(String method, String finding) {
        boolean keyed = finding.equals("key");
        create("id int" + (keyed ? " PRIMARY KEY" : ""), method);
        db.execute("INSERT INTO t SELECT generate_series(0, 1299), 'a'");
        if (finding.equals("index")) {
            db.execute("CREATE INDEX ON t (hash_record_extended(ROW(id, v), 0))");
        }
        Feed t = rig.feed(keyed ? Rig.ID : Key.WHOLE_ROW)
                .update("0|a", "0|first")
                .update("0|first", "0|a");
        rig.drain();
        db.reset();

        List<Integer> ids = db
                .query("SELECT id FROM t WHERE tableoid::regclass::text ~ '^p[1-4][0-9]$' ORDER BY md5(id::text)")
                .stream()
                .map(Integer::valueOf)
                .toList();
        List<String> expected = new ArrayList<>(
                IntStream.range(0, 1300).mapToObj(id -> id + "|a").toList());
        for (int id : ids) {
            expected.remove(id + "|a");
            if (id % 10 == 0) {
                t.delete(id + "|a");
            } else {
                t.update(id + "|a", id + "|b");
                expected.add(id + "|b");
            }
        }
        rig.expectRows(expected.toArray(String[]::new));
        assertThat(db.highestReading).isBetween(40L, 50L);
        assertThat(db.statements).isLessThan(60);

        // Each row takes the place of the one before it, in another partition.
        List<String> chain = IntStream.iterate(1299, id -> id > 600, id -> id - 11)
                .mapToObj(id -> id + "|a")
                .filter(expected::contains)
                .toList();
        t.delete(chain.get(0));
        IntStream.range(1, chain.size()).forEach(i -> t.update(chain.get(i), chain.get(i - 1)));
        expected.remove(chain.get(chain.size() - 1));
        rig.expectRows(expected.toArray(String[]::new));
        rig.expectCount(Counter.MISSING_ROWS, 0);
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '"',
            value = {
                "integer, n - 400",
                "numeric, n * 1.5",
                "date, date '2020-01-01' + n",
                "text, \"'it''s, (' || to_char(n, 'FM0000')\""
            })
    void rowsThatLieCloseTogetherInRangesShareAStatement(String type, String value) {
        db.execute(
                "CREATE FUNCTION value(n int) RETURNS " + type + " RETURN " + value,
                "CREATE TABLE t (id " + type + " PRIMARY KEY, v text) PARTITION BY RANGE (id)",
                "CREATE TABLE p0 PARTITION OF t FOR VALUES FROM (MINVALUE) TO (value(10))",
                "DO $$ BEGIN FOR n IN 1.." + PARTITIONS + " LOOP EXECUTE format('CREATE TABLE p%s PARTITION OF t"
                        + " FOR VALUES FROM (value(%s)) TO (value(%s))', n, n * 10, n * 10 + 10); END LOOP; END $$",
                "INSERT INTO t SELECT value(n), 'a' FROM generate_series(0, 999) n");
        List<String> ids = db.query("SELECT id FROM t ORDER BY md5(id::text)");
        Feed t = rig.feed("t", Rig.ID, "id " + type, "v text").update(ids.get(0) + "|a", ids.get(0) + "|a");
        rig.drain();
        db.reset();

        ids.forEach(id -> t.update(id + "|a", id + "|b"));

        rig.expectRows(ids.stream().map(id -> id + "|b").toArray(String[]::new));
        assertThat(db.highestReading).isEqualTo(100);
        assertThat(db.statements).isLessThan(25);
    }

    @Test
    void boundsWithBackslashesDoNoHarmWhereTheServerDoublesThem() {
        db.execute(
                "CREATE TABLE t (id jsonb PRIMARY KEY, v text) PARTITION BY RANGE (id)",
                "DO $$ BEGIN FOR n IN 100.." + (100 + PARTITIONS)
                        + " LOOP EXECUTE format('CREATE TABLE p%s PARTITION OF t"
                        + " FOR VALUES FROM (%L) TO (%L)', n, to_jsonb('\"' || n), to_jsonb('\"' || n + 1)); END LOOP;"
                        + " EXECUTE format('ALTER DATABASE %I SET standard_conforming_strings = off', current_database()); END $$");

        rig.feed("t", Rig.ID, "id jsonb", "v text").insert("\"\\\"150\"|a");

        rig.expectRows("\"\\\"150\"|a");
    }

    @Test
    void identicalRowsNullsAndOddTextsAreFoundInSubpartitions() {
        create("id text", "LIST");
        db.execute(
                "CREATE TABLE rest PARTITION OF t DEFAULT PARTITION BY HASH (v)",
                "CREATE TABLE even PARTITION OF rest FOR VALUES WITH (modulus 2, remainder 0)",
                "CREATE TABLE odd PARTITION OF rest FOR VALUES WITH (modulus 2, remainder 1)");
        List<String> rows = new ArrayList<>(List.of("NULL|NULL", "NULL|a", "null|a", "|a", " {\"a,\\} |NULL"));
        IntStream.range(0, 300).forEach(id -> rows.add(id + "|a"));
        String[] each = rows.toArray(String[]::new);
        Feed t = rig.feed("t", Key.WHOLE_ROW, "id text", "v varchar(20)");
        for (String index : List.of("SELECT", "CREATE INDEX ON t (hash_record_extended(ROW(id, v), 0))")) {
            db.execute("DELETE FROM t", index);
            t.insert(each).insert(each);
            rig.restart().drain();
            rows.forEach(t::delete);
            rig.expectRows(each);
            rig.expectCount(Counter.MISSING_ROWS, 0);
        }
    }

    private void create(String id, String method) {
        String role = "sink_" + UUID.randomUUID().toString().substring(0, 8);
        db.execute(
                "CREATE TABLE t (" + id + ", v varchar(20)) PARTITION BY " + method + " (id)",
                "DO $$ BEGIN FOR n IN 0.." + (PARTITIONS - 1)
                        + " LOOP EXECUTE 'CREATE TABLE p' || n || ' PARTITION OF t FOR VALUES ' || "
                        + (method.equals("RANGE") ? RANGE : method.equals("LIST") ? LIST : HASH) + "; END LOOP; END $$",
                "CREATE ROLE " + role + " LOGIN PASSWORD 'secret'",
                "CREATE SCHEMA twinrow AUTHORIZATION " + role,
                "GRANT SELECT, INSERT, UPDATE, DELETE ON t TO " + role);
        rig.set("connection.user", role, "connection.password", "secret");
    }
}

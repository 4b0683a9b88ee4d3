package io.twinrow.cli.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.cli.TwoDatabases;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Between PostgreSQL tables whose columns have different types. */
class OtherTypesTest {
    // The source's type and value, the target's type, and another value of it.
    private static final String PAIRS = """
            int           | 1                                    | boolean        | f
            boolean       | t                                    | text           | true
            boolean       | t                                    | char(3)        | f
            int           | 7                                    | numeric(12,2)  | 7.01
            bigint        | 1000000000000000                     | float8         | 1
            numeric(6,2)  | 2.50                                 | real           | 2.51
            numeric(6,2)  | 2.50                                 | numeric        | 2.5
            numeric       | 2.5                                  | money          | 2.51
            float8        | 1e+20                                | numeric        | 1
            real          | 1e+06                                | float8         | 1
            text          | 007                                  | smallint       | 8
            text          | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11 | uuid           | b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            text          | ab                                   | bytea          | ac
            char(4)       | ab                                   | text           | ab
            char(4)       | ab                                   | char(6)        | a b
            json          | {"b":1,"a":2}                        | jsonb          | {"a":2}
            int           | 20260105                             | date           | 2026-01-06
            date          | 2026-01-05                           | timestamptz    | 2026-01-05 00:00:01+00
            timestamp     | 2026-01-05 00:00                     | date           | 2026-01-06
            timestamptz   | 2026-01-05 12:00+02                  | timestamp      | 2026-01-05 12:00
            time          | 10:00                                | timetz         | 10:00+01
            int[]         | {1,NULL}                             | numeric(11,1)[] | {1,0}
            """;

    TwoDatabases databases;

    @BeforeEach
    void createDatabases(@TempDir Path folder) {
        databases = new TwoDatabases(folder);
    }

    @Test
    void aValueEqualsWhatTheTargetsTypeMakesOfItAndNothingElse() {
        var pairs = PAIRS.lines().map(line -> line.split(" *[|] *", -1)).toList();
        for (int i = 0; i < pairs.size(); i++) {
            String[] pair = pairs.get(i);
            String table = "CREATE TABLE t%1$d (v %2$s); INSERT INTO t%1$d VALUES (NULL), ('%3$s')";
            databases.source.execute(table.formatted(i, pair[0], pair[1]));
            databases.target.execute(table.formatted(i, pair[2], pair[3]));
        }
        assertThat(databases.run("compare", "--json").exits(1).json().path("tables"))
                .hasSameSizeAs(pairs)
                .allSatisfy(table -> assertThat(table.path("onlyInSource").asInt())
                        .as("%s", table)
                        .isOne());

        databases.run("repair", "--yes").exits(0);

        databases.run("compare").exits(0);
        for (int i = 0; i < pairs.size(); i++) {
            String[] pair = pairs.get(i);
            String sent = databases.source.value("SELECT concat(v) FROM t" + i + " WHERE v IS NOT NULL");
            assertThat(databases.target.column("SELECT v FROM t" + i))
                    .containsExactlyInAnyOrder(null, databases.target.value("SELECT '" + sent + "'::" + pair[2]));
        }
    }

    @Test
    void aValueThatTheTargetWouldRoundOrRefuseDiffers() {
        databases.source.execute("""
                CREATE TABLE t (id int PRIMARY KEY, n numeric, word text);
                INSERT INTO t SELECT i, 1, '0' || i FROM generate_series(1, 5000) i;
                UPDATE t SET n = 1.004 WHERE id = 1; UPDATE t SET word = 'many' WHERE id = 4321""");
        databases.target.execute("""
                CREATE TABLE t (id int PRIMARY KEY, n numeric(5, 2), word int);
                INSERT INTO t SELECT i, 1, i FROM generate_series(1, 5000) i""");

        assertThat(databases.run("compare").exits(1).words())
                .contains(
                        "different 5,000 5,000 0 0 2",
                        "id=1: n is 1.004 in source, 1.00 in target",
                        "id=4321: word is 'many' in source, 4321 in target");
        assertThat(databases.run("repair", "--yes").exits(2).err()).contains("does not fit", "Nothing was changed");
    }
}

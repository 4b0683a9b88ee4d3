package io.twinrow.system.benchmark;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;

/** Work that is hard for its shape and not for its size: many tables, partitions or columns, a second index, another delete mode. */
final class Strains {
    static final int ROWS_PER_TABLE = 10;
    private static final int ROWS_PER_LEAF = 100;
    private static final int WIDE_ROWS = 1000;
    private static final String SHOWN =
            "SELECT id, ROW(id, account, amount, quantity, code, name, note, invoice, changed, settled)::text AS text, ";

    private Strains() {}

    /** A first copy of tables with 50 columns. */
    static Workload smallTables(int rows) {
        List<String> tables = IntStream.range(0, rows / ROWS_PER_TABLE)
                .mapToObj("t%05d"::formatted)
                .toList();
        String each = "DO $$ BEGIN FOR n IN 0.." + (tables.size() - 1)
                + " LOOP EXECUTE format('%s', 't' || to_char(n, 'FM00000')); COMMIT; END LOOP; END $$";
        return Workload.of(
                        Workload.Kind.COPY,
                        rows,
                        tables,
                        each.formatted("CREATE TABLE %I (id int PRIMARY KEY, " + columns(49) + ")"),
                        "",
                        each.formatted("INSERT INTO %I (id) SELECT generate_series(1, " + ROWS_PER_TABLE + ")"),
                        "EXISTS (SELECT FROM " + tables.get(tables.size() - 1) + ")")
                .withSource("producer.override.metadata.max.idle.ms", "3600000");
    }

    static Workload leaves(int rows) {
        String setUp = """
                CREATE TABLE t0 (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
                DO $$ BEGIN FOR p IN 0..%1$d / %2$d - 1 LOOP
                  EXECUTE format('CREATE TABLE p%%s PARTITION OF t0 FOR VALUES FROM (%%s) TO (%%s)', p, p * %2$d, (p + 1) * %2$d);
                END LOOP; END $$;
                INSERT INTO t0 SELECT generate_series(1, %1$d - 1), 0""".formatted(rows, ROWS_PER_LEAF);
        return Workload.ofOneTable(rows, setUp, "UPDATE t0 SET n = 1", "n = 1 AND id = " + (rows - 1));
    }

    /** Its size counts values. */
    static Workload wide(int values) {
        String work =
                "DO $$ BEGIN FOR n IN 1..%d LOOP INSERT INTO t0 VALUES (n); UPDATE t0 SET c1 = n WHERE id = n / 2; COMMIT; END LOOP; END $$";
        return Workload.ofOneTable(
                values,
                "CREATE TABLE t0 (id int PRIMARY KEY, " + columns(values / WIDE_ROWS - 1) + ")",
                work.formatted(WIDE_ROWS / 2),
                "id = " + WIDE_ROWS / 2);
    }

    /** In each transaction two rows trade their values in a second unique index, by way of a third value. */
    static Workload swaps(int changes) {
        int swaps = changes / 3;
        String work = """
                DO $$ BEGIN FOR n IN 1..%d LOOP
                  UPDATE t0 SET rank = -1 WHERE id = 2 * n - 1;
                  UPDATE t0 SET rank = 2 * n - 1 WHERE id = 2 * n;
                  UPDATE t0 SET rank = 2 * n WHERE id = 2 * n - 1;
                  COMMIT;
                END LOOP; END $$""".formatted(swaps);
        return Workload.ofOneTable(
                3 * swaps,
                "CREATE TABLE t0 (id int PRIMARY KEY, rank int UNIQUE); INSERT INTO t0 SELECT n, n FROM generate_series(1, %d) n"
                        .formatted(2 * swaps),
                work,
                "rank <> id AND id = " + 2 * swaps);
    }

    static Workload softDeletes(int changes) {
        return mirrored(changes, "soft", """
                ALTER TABLE t0 ADD _twinrow_deleted boolean NOT NULL DEFAULT false;
                CREATE OR REPLACE VIEW shown AS %s xmin AS written FROM t0 WHERE NOT _twinrow_deleted""");
    }

    static Workload history(int changes) {
        return mirrored(changes, "history", """
                ALTER TABLE t0 DROP CONSTRAINT t0_pkey, ALTER id DROP NOT NULL, ALTER account DROP NOT NULL, ALTER amount DROP NOT NULL,
                  ADD _twinrow_op text, ADD _twinrow_position text COLLATE "C" PRIMARY KEY;
                CREATE INDEX ON t0 USING brin (id);
                CREATE OR REPLACE VIEW shown AS %s written
                FROM (SELECT DISTINCT ON (id) *, xmin AS written FROM t0 ORDER BY id, _twinrow_position DESC) latest WHERE _twinrow_op <> 'd'""");
    }

    /** The backlog, into a table that shows the source's rows only through a view. */
    private static Workload mirrored(int changes, String mode, String target) {
        return Workload.backlog(changes, 1)
                .shownBy("shown", "CREATE VIEW shown AS " + SHOWN + "xmin AS written FROM t0", target.formatted(SHOWN))
                .withSink("delete.mode", mode);
    }

    private static String columns(int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj("c%1$d int DEFAULT %1$d"::formatted)
                .collect(joining(", "));
    }
}

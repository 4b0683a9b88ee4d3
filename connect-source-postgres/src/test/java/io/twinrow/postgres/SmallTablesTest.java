package io.twinrow.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.common.notice.TableState;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The first copy of many small tables, every other one of which has no key. */
class SmallTablesTest {
    private static final int TABLES = 60;
    private static final String[] NAMES =
            IntStream.range(0, TABLES).mapToObj(n -> "t" + n).toArray(String[]::new);

    @AutoClose
    final Rig rig = new Rig().sql("""
            DO $$ BEGIN FOR n IN 0..%d LOOP
                EXECUTE format('CREATE TABLE t%%s (id int %%s, n int); ALTER TABLE t%%1$s REPLICA IDENTITY FULL;'
                    ' INSERT INTO t%%1$s SELECT generate_series(1, %%3$s), 0', n, CASE n %% 2 WHEN 0 THEN 'PRIMARY KEY' END, n %% 7);
            END LOOP; END $$""".formatted(TABLES - 1));

    @Test
    void theirRowsGoToKafkaTogether() {
        int batches = 0;
        rig.start();
        while (tablesSent() < TABLES) {
            int before = rig.changes.size();
            rig.until("rows come", () -> rig.changes.size() > before);
            batches++;
        }

        assertThat(batches).isLessThan(TABLES / 4);
        rig.awaitExact(NAMES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"table", "single"})
    void thoseThatWaitToGoSurviveWritesALostConnectionAndARestart(String layout) {
        var random = new Random(layout.length());
        String write = """
                UPDATE t%d SET n = n + 1 WHERE id = %d; DELETE FROM t%d WHERE id = %2$d; INSERT INTO t%d VALUES (%d, 0)""";
        rig.set("topic.layout", layout).storesOffsets = false;

        try (var writer = new Writer(
                rig.db,
                i -> write.formatted(
                        random.nextInt(TABLES),
                        random.nextInt(7),
                        random.nextInt(TABLES),
                        random.nextInt(TABLES),
                        10 + i))) {
            untilBegun(rig.start(), 10)
                    .sql("SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE slot_name = '"
                            + rig.slot() + "'");
            untilBegun(rig, 35).restart().sync();
            assertThat(writer.transactions()).isPositive();
        }

        rig.awaitExact(NAMES);
    }

    @Test
    void skippedTruncatesOfAnotherTableKeepNoneBack() {
        rig.sql("CREATE TABLE a_scratch (id int PRIMARY KEY)").set("skipped.operations", "t");

        try (var writer = new Writer(rig.db, i -> "TRUNCATE a_scratch")) {
            rig.start()
                    .until(
                            "the tables have come",
                            () -> Stream.of(NAMES).allMatch(name -> rig.state(name) == TableState.STREAMING));
            assertThat(writer.transactions()).isPositive();
        }

        rig.awaitExact(NAMES);
    }

    private long tablesSent() {
        return rig.changes.stream()
                .map(change -> change.layout().table())
                .distinct()
                .count();
    }

    private static Rig untilBegun(Rig rig, int copies) {
        return rig.until(
                copies + " copies have begun",
                () -> IntStream.range(0, TABLES)
                                .filter(n -> rig.copies(NAMES[n]) > 0)
                                .count()
                        >= copies);
    }
}

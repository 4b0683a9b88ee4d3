package io.twinrow.system;

import static java.util.stream.Collectors.joining;

import io.twinrow.system.harness.Pipeline;
import io.twinrow.system.harness.Tool;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL's 1,600 columns leave a statement little room for anything else. */
@Tag("slow")
class WidestTableTest {
    private static final String COLUMNS = IntStream.range(1, 1600)
            .mapToObj("c%1$d int DEFAULT 1000%1$d"::formatted)
            .collect(joining(", "));

    @AutoClose
    final Pipeline pipeline = new Pipeline();

    @ParameterizedTest
    @ValueSource(strings = {"envelope", "packed"})
    void itIsCopiedChangedCopiedAgainAndRepaired(String format) {
        pipeline.source().set("record.format", format);
        pipeline.sourceDb()
                .execute("CREATE TABLE keyed (id int PRIMARY KEY, %1$s); CREATE TABLE keyless (id int, %1$s)"
                        .formatted(COLUMNS));
        pipeline.sourceDb()
                .execute(onBoth("ALTER TABLE % REPLICA IDENTITY FULL; INSERT INTO % SELECT generate_series(1, 9)"));
        pipeline.start().awaitExact("keyed", "keyless");

        pipeline.sourceDb()
                .execute(onBoth(
                        "UPDATE % SET c1599 = id WHERE id < 4; DELETE FROM % WHERE id > 7; INSERT INTO % VALUES (10)"));
        pipeline.awaitExact("keyed", "keyless");

        String damage = onBoth(
                "UPDATE % SET c1599 = c1599 + 1 WHERE id < 3; DELETE FROM % WHERE id = 5; INSERT INTO % VALUES (11)");
        pipeline.targetDb().execute(damage);
        pipeline.source()
                .set("recopy.requests", "public.keyed:1;public.keyless:1")
                .post();
        pipeline.awaitExact("keyed", "keyless");

        pipeline.targetDb().execute(damage);
        Tool.run(1, "compare", pipeline.source().file(), pipeline.sink().file());
        Tool.run(0, "repair", pipeline.source().file(), pipeline.sink().file(), "--yes");
        pipeline.awaitExact("keyed", "keyless");
    }

    private static String onBoth(String statements) {
        return statements.replace("%", "keyed") + "; " + statements.replace("%", "keyless");
    }
}

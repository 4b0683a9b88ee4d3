package io.twinrow.system.soak;

import io.twinrow.system.harness.BackgroundWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;

/** Writes to every source while it is open. Closing it fails if a write has, unless its server was away. */
final class Applications implements AutoCloseable {
    static final List<String> UPGRADED_TABLES =
            List.of("customers", "moves", "prices", "tags", "carts", "events", "late");

    private static final int TURNS_OF_A_ROUND = 1_000_000;

    /** The two sites change the same few rows. A sink that does so too can deadlock with them, as any writer can. */
    private static final String SITE_FAILURES = BackgroundWriter.SERVER_AWAY + "|23505|40P01";

    private final List<BackgroundWriter> writers = new ArrayList<>();

    Applications(Estate estate, long seed, int round) {
        var random = new Random(seed);
        int first = (round + 1) * TURNS_OF_A_ROUND;
        add(estate.shop, turn -> "CALL trade(" + (first + turn) + ")", BackgroundWriter.SERVER_AWAY);
        add(
                estate.churn,
                turn -> estate.tables.get(turn % estate.tables.size()).write(random),
                BackgroundWriter.SERVER_AWAY);
        add(
                estate.upgraded,
                turn -> upgraded(UPGRADED_TABLES.get(turn % UPGRADED_TABLES.size()), first + turn),
                BackgroundWriter.SERVER_AWAY);
        add(estate.east, turn -> stock("east", random) + passing(first + turn), SITE_FAILURES);
        add(estate.west, turn -> stock("west", random) + passing(-first - turn), SITE_FAILURES);
    }

    @Override
    public void close() {
        writers.forEach(writer -> writer.awaitTurns(1));
        writers.forEach(BackgroundWriter::close);
    }

    /** The pause keeps it from outrunning a worker that is often away. */
    private void add(Flow flow, IntFunction<String> transaction, String tolerated) {
        writers.add(new BackgroundWriter(
                flow.origin(), turn -> "SELECT pg_sleep(0.15); " + transaction.apply(turn), tolerated));
    }

    private static String upgraded(String table, int id) {
        return """
                INSERT INTO %1$s VALUES (%2$d, 'new'); UPDATE %1$s SET note = note || '.' WHERE id = %2$d - 7;
                DELETE FROM %1$s WHERE id = %2$d - 14 AND id %% 3 = 0""".formatted(table, id);
    }

    /** A key that is never used again leaves a tombstone. */
    private static String passing(int id) {
        return "; INSERT INTO stock VALUES (%1$d, 'passing'); DELETE FROM stock WHERE id = %1$d".formatted(id);
    }

    private static String stock(String site, Random random) {
        return List.of(
                        "INSERT INTO stock VALUES (%1$d, '%3$s') ON CONFLICT (id) DO UPDATE SET note = '%3$s'",
                        "UPDATE stock SET note = '%3$s' WHERE id BETWEEN %1$d AND %1$d + 2",
                        "UPDATE stock SET id = %2$d WHERE id = %1$d",
                        "DELETE FROM stock WHERE id = %1$d")
                .get(random.nextInt(4))
                .formatted(random.nextInt(20), random.nextInt(20), site + random.nextInt(1000));
    }
}

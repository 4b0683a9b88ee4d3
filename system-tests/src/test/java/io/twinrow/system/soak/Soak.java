package io.twinrow.system.soak;

import io.twinrow.system.migration.TargetReader;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Rounds of faults in a seeded order, outside {@code mvn verify}. {@code docs/guarantees.md} has the command. The first
 * round strikes while this build takes over from the last release.
 */
class Soak {
    private static final long SEED = Long.getLong("twinrow.seed", 1);
    private static final int FAULTS = Integer.getInteger("soak.faults", 200);

    /** Only a worker that lives long can show a slow leak. */
    private static final boolean SPARES_WORKER = SEED % 4 == 0;

    private final Random random = new Random(SEED);
    private final Map<Fault, Integer> struck = new EnumMap<>(Fault.class);

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    @SuppressWarnings("try") // The applications and the reader work while they are open.
    void everyTargetEndsExact() throws Exception {
        try (var estate = new Estate(SEED)) {
            var judge = new Judge(estate);
            estate.startNewPipelines();
            judge.awaitNewPipelinesExact();
            try (var reader = new TargetReader(estate.churn.target(), estate.tables)) {
                for (int round = 0; count() < FAULTS; round++) {
                    try (var applications = new Applications(estate, random.nextLong(), round)) {
                        if (round == 0) {
                            estate.upgrade();
                        }
                        List<Fault> deck = Fault.deck(round % 4 == 1 && estate.source.canFailOver(), random);
                        deck.removeIf(fault -> SPARES_WORKER && fault == Fault.WORKER_IS_KILLED);
                        strike(estate, deck);
                    }
                    judge.judge();
                    reader.assertHealthy();
                    // On several partitions the format may switch only once the sink has caught up.
                    estate.churn.inOtherFormat().post();
                    say("exact after " + count() + " faults; " + judge.sizes());
                }
            }
        }
        say("done: " + struck);
    }

    private void strike(Estate estate, List<Fault> deck) {
        while (!deck.isEmpty()) {
            List<Fault> together = Fault.draw(deck, random);
            say("strikes " + together);
            List<Runnable> mendings = new ArrayList<>();
            for (Fault fault : together) {
                mendings.add(0, fault.strike(estate));
                struck.merge(fault, 1, Integer::sum);
            }
            if (together.stream().allMatch(Fault::letsMigrate) && random.nextBoolean()) {
                say("migrates " + estate.migrate());
            }
            mendings.forEach(Runnable::run);
            estate.awaitPulse();
        }
    }

    private int count() {
        return struck.values().stream().mapToInt(Integer::intValue).sum();
    }

    private static void say(String text) {
        System.out.println(LocalTime.now(ZoneOffset.UTC) + " seed " + SEED + ' ' + text);
    }
}

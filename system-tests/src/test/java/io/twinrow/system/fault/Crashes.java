package io.twinrow.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionState;

/** A server dies without warning, and comes back. */
final class Crashes {
    private static final int ATTEMPTS = 4;
    private static final int MISSED_ROWS = 15;

    private Crashes() {}

    /** Ends a server, and starts it again once the step has run. */
    interface Crash {
        void strike(Site site, Runnable whileDown);
    }

    static void killWorker(Site site, Runnable whileDown) {
        site.worker().kill();
        whileDown.run();
        site.worker().start();
    }

    static void crashSourceServer(Site site, Runnable whileDown) {
        site.source().crash();
        whileDown.run();
        site.source().start();
    }

    /** The sinks have uncommitted rows, and the sources have sent records that their stored offsets do not cover. */
    static void killWorkerMidStream(Site site) {
        Map<Line, Integer> repeats = new HashMap<>();
        site.lines().forEach(line -> repeats.put(line, line.repeatsInKafka(Site.FIRST.keyless())));
        // A kill just after an offset flush leaves nothing to send again.
        for (int attempt = 0; attempt < ATTEMPTS && !repeats.isEmpty(); attempt++) {
            killWorker(site, Traps.holdCommits(site, Site.FIRST.keyless())::cut);
            site.awaitExact();
            repeats.entrySet()
                    .removeIf(before -> site.isExactlyOnce()
                            || before.getKey().repeatsInKafka(Site.FIRST.keyless()) > before.getValue());
        }
        assertThat(repeats).as("pipelines whose source sent nothing twice").isEmpty();
    }

    /** Each source has read a transaction's rows, but not its commit. */
    static void crashSource(Site site) {
        Traps traps = Traps.set(site, line -> line.toSource().set(Trap.Action.HOLD, Packet::isStreamedCommit));
        crashSourceServer(site, traps.awaitSprung()::cut);
    }

    static void crashTarget(Site site) {
        Traps commits = Traps.holdCommits(site, Site.FIRST.keyless());
        site.target().crash();
        commits.release();
        awaitMoreWrites(site);
        site.target().start();
    }

    static void crashBroker(Site site) {
        if (site.isExactlyOnce()) {
            killBrokerBetweenCommits(site);
        } else {
            site.broker().process().kill();
        }
        awaitMoreWrites(site);
        site.broker().start();
    }

    /**
     * Transactions may be open, but none is being ended. Kafka 4.4.0 can leave such a one hanging after its restart,
     * which no client can mend: see the limits in docs/guarantees.md.
     */
    private static void killBrokerBetweenCommits(Site site) {
        var ending = new ListTransactionsOptions()
                .filterStates(List.of(TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT));
        site.worker().freeze();
        try (Admin admin = new Topics(site.broker()).admin()) {
            Await.until(
                    "no transaction to be ending",
                    () -> admin.listTransactions(ending)
                            .all()
                            .toCompletionStage()
                            .toCompletableFuture()
                            .join()
                            .isEmpty());
        }
        site.broker().process().kill();
        site.worker().thaw();
    }

    private static void awaitMoreWrites(Site site) {
        site.onEach(line -> {
            long rows = line.sourceDb().count(Site.FIRST.keyed());
            Await.until("more writes", () -> line.sourceDb().count(Site.FIRST.keyed()) > rows + MISSED_ROWS);
        });
    }
}

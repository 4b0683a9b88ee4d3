package io.twinrow.system.fault;

import io.twinrow.embedded.Database;
import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.TestWorker;
import java.util.HashMap;
import java.util.Map;

/** Tasks that stand still for longer than the others will wait. */
final class Stalls {

    private Stalls() {}

    static void pauseSources(Site site) {
        site.onEach(line -> line.source().pause());
        dropSilentStreams(site);
        site.onEach(line -> line.source().resume());
    }

    /** A worker freezes as its sinks are about to write. Another takes over, and then the first wakes up and writes. */
    static void freezeWorker(Site site) {
        Traps writes = Traps.set(site, line -> line.toTarget().set(Trap.Action.HOLD, Packet::beginsWriting))
                .awaitSprung();
        // Only the sinks are to be stale.
        site.lines().forEach(line -> line.source().stop());
        site.worker().freeze();
        writes.disarm();
        TestWorker successor = site.addWorker(Map.of());
        site.lines().forEach(line -> successor.rest().resume(line.source().name()));
        site.onEach(Line::awaitExactUnattended);

        Map<Line, Long> refusals = new HashMap<>();
        site.lines().forEach(line -> refusals.put(line, refusals(site, line)));
        writes.release();
        site.worker().thaw();
        site.onEach(
                line -> line.await("the stale write to be refused", () -> refusals(site, line) > refusals.get(line)));
        site.awaitExact();
        successor.stop();
    }

    /** A stale write meets its successor's progress, unless the server has ended its transaction before. */
    private static long refusals(Site site, Line line) {
        return site.logged(line.sink(), "another session has changed")
                + site.logged(line.sink(), "idle-in-transaction timeout");
    }

    private static void dropSilentStreams(Site site) {
        Database server = site.source().database("postgres");
        server.execute("ALTER SYSTEM SET wal_sender_timeout = '1s'", "SELECT pg_reload_conf()");
        Await.until("the server to drop the streams", () -> server.count("pg_replication_slots WHERE active") == 0);
        server.execute("ALTER SYSTEM RESET wal_sender_timeout", "SELECT pg_reload_conf()");
    }
}

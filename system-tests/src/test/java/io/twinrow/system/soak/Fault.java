package io.twinrow.system.soak;

import io.twinrow.cli.command.Wait;
import io.twinrow.embedded.Database;
import io.twinrow.embedded.EmbeddedPostgres;
import io.twinrow.system.fault.Packet;
import io.twinrow.system.fault.Proxy;
import io.twinrow.system.fault.Trap;
import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.BackgroundWriter;
import io.twinrow.system.harness.Connector;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What goes wrong in the soak. A fault strikes, and returns what mends it. Two strike in this order, since the earlier
 * ones need the servers that the later ones stop.
 */
enum Fault {
    RECORD_FORMAT_SWITCHES(
            Victim.CONFIG,
            3,
            estate -> posted(estate.any(List.of(estate.shop, estate.report, estate.upgraded, estate.east, estate.west))
                    .inOtherFormat())),
    FILTER_CHANGES(Victim.CONFIG, 1, estate -> posted(estate.changeFilter())),
    SINK_REBALANCES(Victim.CONFIG, 2, estate -> {
        Connector sink = estate.any(List.of(estate.shop, estate.churn)).sink();
        int tasks = Integer.parseInt(sink.config().getOrDefault("tasks.max", "1"));
        return posted(sink.set("tasks.max", tasks % 3 + 1));
    }),
    SOURCE_STOPS(
            Victim.CONFIG, 3, estate -> stopped(estate, estate.any(estate.flows).source())),
    SINK_STOPS(
            Victim.CONFIG, 3, estate -> stopped(estate, estate.any(estate.flows).sink())),
    SINK_OFFSETS_RESET(Victim.CONFIG, 1, estate -> {
        Connector sink = estate.any(List.of(estate.report, estate.upgraded, estate.east, estate.west))
                .sink();
        Runnable resume = stopped(estate, sink);
        sink.resetOffsets();
        return resume;
    }),
    SOURCE_HOLDS_A_TABLE(Victim.CONFIG, 1, estate -> paused(estate, estate.churn.source())),
    SINK_HOLDS_A_TABLE(Victim.CONFIG, 1, estate -> paused(estate, estate.churn.sink())),
    TARGET_REFUSES_ROWS(Victim.CONFIG, 1, Fault::refuseRows),
    COPY_IS_CUT(Victim.CONFIG, 2, estate -> {
        var rowsLeft = new AtomicInteger(1 + estate.random.nextInt(Estate.LARGE_ROWS - 1000));
        return inRecopy(
                estate,
                estate.source.proxy,
                Estate.LARGE,
                packet -> packet.isCopiedRowOf(Estate.LARGE) && rowsLeft.decrementAndGet() == 0);
    }),
    MERGE_IS_CUT(
            Victim.CONFIG,
            2,
            estate -> inRecopy(estate, estate.toTarget, estate.any(estate.tables).name, Packet::commitsMerge)),
    CUT_BEFORE_COMMIT(
            Victim.CONNECTION, 3, estate -> cut(estate, estate.toTarget, packet -> packet.commitsRowsOf("audit"))),
    CUT_AFTER_COMMIT(
            Victim.CONNECTION, 3, estate -> cut(estate, estate.toTarget, packet -> packet.confirmsCommitOf("audit"))),
    STREAM_IS_CUT(Victim.CONNECTION, 3, estate -> cut(estate, estate.source.proxy, Packet::isStreamedCommit)),
    SESSIONS_END(
            Victim.SESSION,
            5,
            estate -> endSessions(estate.any(List.of(estate.source.primary(), estate.target, estate.old.server())))),
    MARIADB_SESSIONS_END(Victim.SESSION, 2, Fault::endMariaDbSessions),
    WORKER_IS_KILLED(Victim.WORKER, 1, estate -> {
        estate.worker.kill();
        return estate.worker::start;
    }),
    WORKER_FREEZES(Victim.WORKER, 1, estate -> {
        estate.worker.freeze();
        Wait.pause(Estate.SESSION_TIMEOUT.plusSeconds(1));
        return estate.worker::thaw;
    }),
    BROKER_CRASHES(Victim.BROKER, 1, estate -> {
        estate.worker.broker().process().kill();
        return estate.worker.broker()::start;
    }),
    SOURCE_CRASHES(Victim.SOURCE, 2, estate -> crashed(estate.source.primary())),
    STANDBY_IS_PROMOTED(Victim.SOURCE, 0, estate -> estate.source.failOver()),
    TARGET_CRASHES(Victim.TARGET, 2, estate -> crashed(estate.target)),
    TWO_WAY_SERVER_CRASHES(Victim.TARGET, 1, estate -> crashed(estate.old.server()));

    private enum Victim {
        CONFIG,
        CONNECTION,
        SESSION,
        WORKER,
        BROKER,
        SOURCE,
        TARGET
    }

    private final Victim victim;
    private final int timesInARound;

    @SuppressWarnings("ImmutableEnumChecker") // None has state.
    private final Function<Estate, Runnable> blow;

    Fault(Victim victim, int timesInARound, Function<Estate, Runnable> blow) {
        this.victim = victim;
        this.timesInARound = timesInARound;
        this.blow = blow;
    }

    static List<Fault> deck(boolean withFailover, Random random) {
        List<Fault> deck = new ArrayList<>(withFailover ? List.of(STANDBY_IS_PROMOTED) : List.of());
        Stream.of(values()).forEach(fault -> deck.addAll(Collections.nCopies(fault.timesInARound, fault)));
        Collections.shuffle(deck, random);
        return deck;
    }

    /** Takes the next fault from the deck, and mostly a second to strike with it. */
    static List<Fault> draw(List<Fault> deck, Random random) {
        Fault first = deck.remove(0);
        Fault second = deck.stream().filter(first::goesWith).findFirst().orElse(null);
        return second != null && random.nextInt(5) > 0 && deck.remove(second)
                ? Stream.of(first, second).sorted().toList()
                : List.of(first);
    }

    Runnable strike(Estate estate) {
        return blow.apply(estate);
    }

    /** A migration could wait for a stopped process that has the table open. */
    boolean letsMigrate() {
        return victim != Victim.SOURCE && this != WORKER_FREEZES;
    }

    /** A trap needs changes to flow, and so does a standby that is to take the slots over. */
    private boolean goesWith(Fault other) {
        Set<Victim> both = Set.copyOf(List.of(victim, other.victim));
        return both.size() == 2
                && !both.equals(Set.of(Victim.CONFIG, Victim.CONNECTION))
                && this != STANDBY_IS_PROMOTED
                && other != STANDBY_IS_PROMOTED;
    }

    private static Runnable posted(Connector connector) {
        connector.post();
        return () -> {};
    }

    private static Runnable stopped(Estate estate, Connector connector) {
        connector.stop();
        return () -> estate.worker.rest().resume(connector.name());
    }

    private static Runnable paused(Estate estate, Connector connector) {
        String table = estate.any(estate.tables).name;
        connector.set("tables.paused", "public." + table).post();
        awaitState(estate, estate.churn, table, "paused");
        return () -> connector.unset("tables.paused").post();
    }

    private static Runnable refuseRows(Estate estate) {
        Database target = estate.churn.target();
        String table = estate.any(estate.tables).name;
        target.execute("ALTER TABLE " + table + " ADD CONSTRAINT refusal CHECK (false) NOT VALID");
        awaitState(estate, estate.churn, table, "held");
        return () -> target.execute("ALTER TABLE " + table + " DROP CONSTRAINT refusal");
    }

    private static void awaitState(Estate estate, Flow flow, String table, String state) {
        String rows = "twinrow.table_status WHERE source_table = '%s' AND state = '%s'".formatted(table, state);
        estate.await(table + " to be " + state, () -> flow.target().count(rows) > 0);
    }

    /** The connection stands still at the bait while any second fault strikes. */
    private static Runnable inRecopy(Estate estate, Proxy proxy, String table, Predicate<Packet> bait) {
        Trap trap = proxy.set(Trap.Action.HOLD, bait);
        estate.recopy(estate.churn, table);
        estate.await("the copy of " + table + " to reach the trap", trap::hasSprung);
        trap.disarm();
        return trap::cut;
    }

    private static Runnable cut(Estate estate, Proxy proxy, Predicate<Packet> bait) {
        estate.await("the connection to be cut", proxy.set(Trap.Action.CUT_BEFORE, bait)::hasSprung);
        return () -> {};
    }

    private static Runnable endSessions(EmbeddedPostgres server) {
        String end = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'twinrow%'";
        Await.until(
                "sessions to end", () -> server.database("postgres").column(end).contains("t"));
        return () -> {};
    }

    private static Runnable endMariaDbSessions(Estate estate) {
        try (Connection connection = estate.mariaDb.connect("");
                Statement statement = connection.createStatement()) {
            statement.execute("KILL USER '" + estate.mariaDb.user() + "'");
        } catch (SQLException e) {
            BackgroundWriter.tolerate(e, "70100|08...");
        }
        return () -> {};
    }

    private static Runnable crashed(EmbeddedPostgres server) {
        server.crash();
        return server::start;
    }
}

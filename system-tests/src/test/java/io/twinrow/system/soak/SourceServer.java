package io.twinrow.system.soak;

import io.twinrow.embedded.Database;
import io.twinrow.embedded.EmbeddedPostgres;
import io.twinrow.system.fault.Proxy;
import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.Cluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A primary behind an address that stays when a standby takes its place. */
final class SourceServer implements AutoCloseable {
    private EmbeddedPostgres primary = Cluster.newPostgres(Map.of("hot_standby_feedback", "on"));
    final Proxy proxy = new Proxy(primary.port());

    EmbeddedPostgres primary() {
        return primary;
    }

    Database createDatabase(String name) {
        Database direct = primary.createDatabase(name);
        return new Database(direct.host(), proxy.port(), name, direct.user(), direct.password());
    }

    /** A standby can follow the slots from PostgreSQL 17 on. */
    boolean canFailOver() {
        return primary.database("postgres").count("pg_settings WHERE name = 'sync_replication_slots'") > 0;
    }

    /** Sets a standby up as {@code docs/postgres-source.md} says, and has the primary crash. The result promotes it. */
    Runnable failOver() {
        primary.stop();
        EmbeddedPostgres standby = primary.copy(Cluster.FOLDER.resolve(Cluster.uniqueName("standby") + ".log"));
        primary.start();
        Database old = primary.database("postgres");
        old.execute("SELECT pg_create_physical_replication_slot('standby', true)");
        standby.startAsStandbyOf(primary);
        Database next = standby.database("postgres");
        List<String> slots = next.column("SELECT slot_name || ' ' || database FROM pg_replication_slots");
        for (String slot : slots) {
            String[] names = slot.split(" ", 2);
            standby.database(names[1]).execute("SELECT pg_drop_replication_slot('" + names[0] + "')");
        }
        String connection = next.value("SHOW primary_conninfo") + " dbname=postgres";
        alter(
                next,
                "primary_conninfo = '" + connection + "'",
                "primary_slot_name = standby",
                "sync_replication_slots = on");
        alter(old, "synchronized_standby_slots = standby");
        // An idle standby asks only twice a minute, and can take a slot over only once that has moved on.
        Await.until("the standby to have the slots", () -> {
            old.execute("SELECT pg_log_standby_snapshot()");
            return next.count("pg_replication_slots WHERE synced AND NOT temporary") == slots.size();
        });
        // Until the sources have stored an offset under the new setting, they rightly doubt a failover.
        for (int offsets = 0; offsets < 2; offsets++) {
            String now = old.value("SELECT pg_logical_emit_message(true, 'soak', '')");
            Await.until(
                    "newer offsets",
                    () -> old.count("pg_replication_slots WHERE confirmed_flush_lsn < '" + now + "'") == 0);
        }
        EmbeddedPostgres crashed = primary;
        crashed.crash();
        return () -> {
            next.execute("SELECT pg_promote()");
            primary = standby;
            proxy.moveTo(standby.port());
            crashed.close();
        };
    }

    @Override
    public void close() throws IOException {
        proxy.close();
        primary.close();
    }

    private static void alter(Database server, String... settings) {
        Stream.of(settings).forEach(setting -> server.execute("ALTER SYSTEM SET " + setting));
        server.execute("SELECT pg_reload_conf()");
    }
}

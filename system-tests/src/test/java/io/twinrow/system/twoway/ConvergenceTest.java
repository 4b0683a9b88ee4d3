package io.twinrow.system.twoway;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.embedded.EmbeddedPostgres;
import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.TestWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Random writers on real databases, whose clocks are seconds apart. */
class ConvergenceTest {
    private static final String COLUMNS = "id int PRIMARY KEY, v text, n int";

    @Test
    void twoSitesConvergeFromTheFirstCopyOnAcrossPausesAndCrashes() {
        try (TestWorker worker = TestWorker.builder().start();
                EmbeddedPostgres server = Cluster.newPostgres(Map.of());
                Sites sites = new Sites()) {
            Site a = sites.add(worker, Cluster.sourceServer());
            Site b = sites.add(worker, server);
            sites.create("t", COLUMNS).converging().withTopicPerTable();
            a.db.execute("INSERT INTO t SELECT generate_series(0, 59), 'old', 0");
            a.source.set("snapshot.mode", "initial").set("topic.creation.default.partitions", 3);
            b.source.set("record.format", "packed");
            b.sink.set("tasks.max", 2);
            b.source.post();
            b.awaitSlot();
            b.shiftClock(Duration.ofSeconds(-3));

            try (var east = new RandomWriter(a, 1);
                    var west = new RandomWriter(b, 2)) {
                sites.start();
                sites.await("the copy", () -> b.db.count("t WHERE id >= 50") == 10);
                east.awaitMore(200);
                a.sink.pause();
                west.awaitMore(200);
                a.sink.resume();
                server.crash();
                server.start();
                west.awaitMore(200);
                worker.kill();
                worker.start();
                a.awaitSent();
                b.awaitSent();
                east.awaitMore(200);
            }

            expectConvergence(sites);
        }
    }

    @Test
    @Tag("slow")
    void threeSitesInAMeshConverge() {
        try (Sites sites = new Sites()) {
            List<Site> all = List.of(sites.add(), sites.add(), sites.add());
            sites.create("t", COLUMNS).converging().start();
            all.get(1).shiftClock(Duration.ofSeconds(2));
            all.get(2).shiftClock(Duration.ofMillis(-500));

            try (var first = new RandomWriter(all.get(0), 3);
                    var second = new RandomWriter(all.get(1), 4);
                    var third = new RandomWriter(all.get(2), 5)) {
                first.awaitMore(200);
                all.get(1).source.pause();
                second.awaitMore(200);
                all.get(0).db.execute("TRUNCATE t");
                all.get(1).source.resume();
                third.awaitMore(300);
            }
            sites.settle();

            expectConvergence(sites);
        }
    }

    private static void expectConvergence(Sites sites) {
        String newest = """
                SELECT DISTINCT ON (row_key) row_key, stamped_at, v.site, deleted
                FROM twinrow.row_version v JOIN twinrow.tracked_table ON id = table_id
                WHERE relation = 't'::regclass AND stamped_at > 0 AND stamped_at > ALL (
                    SELECT stamped_at FROM twinrow.row_version WHERE table_id = id AND row_key = 'truncated')
                ORDER BY 1, 2 DESC, 3 DESC""";
        // A copy gives the rows from before tracking version 0, at its target alone.
        sites.await(
                "equal versions",
                () -> sites.all().stream()
                                .map(site -> site.db.query(newest))
                                .distinct()
                                .count()
                        == 1);
        List<String> rows = sites.all().get(0).rows("t");
        assertThat(rows).isNotEmpty();
        sites.expect("t", rows.toArray(String[]::new));
        assertThat(sites.all()).allSatisfy(site -> assertThat(site.conflicts()).isNotEmpty());
    }
}

package io.twinrow.system.ibmi;

import io.twinrow.simulated.ibmi.ScratchLibrary;
import io.twinrow.simulated.ibmi.model.Job;
import io.twinrow.simulated.ibmi.model.Journal;
import io.twinrow.simulated.ibmi.model.Machine;
import io.twinrow.simulated.ibmi.model.Member;
import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.TestWorker;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that need the simulated host, through the real worker into PostgreSQL. */
@Tag("slow")
class IbmiFaultsTest {
    @Test
    void workerKilledDuringACopyAndWithACycleOpenLosesAndDoublesNothing() throws InterruptedException {
        try (var worker = TestWorker.builder().named("ibmi-killed").start();
                var pipeline = new IbmiPipeline(ScratchLibrary.simulated("SHOP"), () -> worker)) {
            ScratchLibrary library = pipeline.library.sql("CREATE TABLE $L.T (N INT)");
            Machine machine = library.host().machine();
            Member table = machine.file("SHOP", "T").orElseThrow().first();
            Job application = machine.job("APP");
            IntStream.range(0, 3000).forEach(n -> application.insert(table, n % 7));
            Job open = machine.job("APP").begin();
            open.delete(table, 2000);
            var ranges = new AtomicInteger();
            var killed = new Semaphore(0);
            library.host().faults().afterQuery(sql -> {
                int range = sql.contains("BETWEEN") ? ranges.incrementAndGet() : 0;
                if (range > 0) {
                    application.update(table, range * 97L % 1999 + 1, -range);
                    application.insert(table, 0);
                }
                if (range == 6) {
                    killed.acquireUninterruptibly();
                }
            });

            pipeline.set("snapshot.fetch.size", "200").start();
            Await.until("half a copy", () -> ranges.get() == 6 && pipeline.rows("T") != null);
            worker.kill();
            killed.release();
            application.delete(table, 1);
            worker.start();
            pipeline.source.awaitLog("copying (recopy)");
            pipeline.source.awaitLog("SHOP.T: streaming");

            IntStream.range(0, 500).forEach(n -> application.insert(table, 100));
            open.insert(table, 101);
            Await.until("some changes", () -> pipeline.rows("T").contains("100"));
            worker.kill();
            open.commit();
            worker.start();
            pipeline.awaitExact("T");
        }
    }

    @Test
    void blanksALostConnectionAndADeletedReceiverAreSurvived() {
        try (var pipeline = new IbmiPipeline(ScratchLibrary.simulated("SHOP"), Cluster::worker)) {
            Machine machine = pipeline.library
                    .sql("CREATE TABLE $L.T (N DECIMAL(3))")
                    .host()
                    .machine();
            Journal journal = machine.journal("SHOP", "QSQJRN").orElseThrow();
            Member table = machine.file("SHOP", "T").orElseThrow().first();
            Job application = machine.job("APP");
            Runnable blanks = () -> application.insert(table, (Object) new byte[] {0x40, 0x40});
            blanks.run();
            pipeline.set("on.invalid.decimal", "null")
                    .set("retry.backoff.ms", "50")
                    .start();
            Await.until("the copy", () -> List.of("null").equals(pipeline.rows("T")));

            pipeline.library.host().dropConnections();
            blanks.run();
            Await.until("the change", () -> List.of("null", "null").equals(pipeline.rows("T")));

            machine.run(() -> {
                application.update(table, 1, 5);
                journal.changeReceiver();
                journal.deleteDetachedReceivers();
            });
            pipeline.source.awaitLog("SHOP.T will be copied", "QSQJRN0001");
            Await.until("the new copy", () -> List.of("5", "null").equals(pipeline.rows("T")));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"envelope", "packed"})
    void resumedCopyRemovesDeletedRowsFromATargetThatHadItsOwn(String format) {
        try (var pipeline = new IbmiPipeline(ScratchLibrary.simulated("SHOP"), Cluster::worker)) {
            ScratchLibrary library = pipeline.library.sql(
                    "CREATE TABLE $L.T (N INT NOT NULL PRIMARY KEY)", "INSERT INTO $L.T VALUES 1, 2, 3, 4, 5, 6");
            pipeline.target.execute("CREATE TABLE \"T\" (\"N\" int PRIMARY KEY); INSERT INTO \"T\" VALUES (99)");
            Member table =
                    library.host().machine().file("SHOP", "T").orElseThrow().first();
            Job application = library.host().machine().job("APP");
            var ranges = new AtomicInteger();
            library.host().faults().afterQuery(sql -> {
                int range = sql.contains("BETWEEN") ? ranges.incrementAndGet() : 0;
                if (range == 3) {
                    library.host().dropConnections();
                    application.delete(table, 1);
                } else if (range == 4) {
                    application.delete(table, 4);
                }
            });

            pipeline.set("record.format", format)
                    .set("snapshot.fetch.size", "2")
                    .set("retry.backoff.ms", "50")
                    .start();
            Await.until(() -> "rows 1 and 4 to go from " + pipeline.rows("T"), () -> {
                pipeline.sink.assertHealthy();
                return pipeline.rows("T").equals(List.of("2", "3", "5", "6", "99"));
            });
        }
    }
}

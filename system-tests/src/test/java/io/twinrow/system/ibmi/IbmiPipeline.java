package io.twinrow.system.ibmi;

import io.twinrow.embedded.Database;
import io.twinrow.simulated.ibmi.ScratchLibrary;
import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.Connector;
import io.twinrow.system.harness.TestWorker;
import java.util.List;
import java.util.function.Supplier;

/** One test's pipeline from an IBM i library into PostgreSQL. */
final class IbmiPipeline implements AutoCloseable {
    final String prefix = Cluster.uniqueName("i");
    final ScratchLibrary library;
    final Database target = Cluster.targetServer().createDatabase();
    final Connector source;
    final Connector sink;

    IbmiPipeline(ScratchLibrary library, Supplier<TestWorker> worker) {
        this.library = library;
        source = Connector.fromSample(worker, prefix + "-source", "ibmi-source.json")
                .set("topic.prefix", prefix)
                .set("heartbeat.interval.ms", 200);
        library.sourceOptions().forEach(source::set);
        sink = Connector.jdbcSink(worker, prefix, target.url(), target.user(), target.password())
                .set("table.name.format", "public.${table}")
                .set("on.missing.row", "fail");
    }

    /** Sets an option of the source, in whose value {@code $L} is the library. */
    IbmiPipeline set(String option, String value) {
        source.set(option, value.replace("$L", library.name()));
        return this;
    }

    IbmiPipeline start() {
        source.post();
        sink.post();
        return this;
    }

    /** Waits until each file has the same rows as the target table of its name. */
    void awaitExact(String... files) {
        for (String file : files) {
            awaitSame("SELECT * FROM $L." + file, file);
        }
    }

    void awaitSame(String sourceQuery, String table) {
        Await.until(() -> table + " to hold " + library.rows(sourceQuery) + ", not " + rows(table), () -> {
            source.assertHealthy();
            sink.assertHealthy();
            return library.rows(sourceQuery).equals(rows(table));
        });
    }

    /** Null until the table exists. */
    List<String> rows(String table) {
        String name = '"' + table + '"';
        return target.value("SELECT to_regclass('" + name + "')") == null
                ? null
                : ScratchLibrary.multiset(target.query("TABLE " + name));
    }

    @Override
    public void close() {
        source.close();
        sink.close();
        library.close();
    }
}

package io.twinrow.system.soak;

import io.twinrow.embedded.Database;
import io.twinrow.embedded.EmbeddedPostgres;
import io.twinrow.embedded.mariadb.EmbeddedMariaDb;
import io.twinrow.system.fault.Proxy;
import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.Connector;
import io.twinrow.system.harness.TestWorker;
import io.twinrow.system.harness.Wholesaler;
import io.twinrow.system.migration.Migrations;
import io.twinrow.system.migration.Table;
import io.twinrow.system.upgrade.Release;
import io.twinrow.system.upgrade.RestoredKafka;
import io.twinrow.system.upgrade.RestoredPostgres;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * The soak's servers and pipelines. All reach the source server through one proxy, as through an address that can move.
 *
 * <ul>
 *   <li>{@code shop} has an application's triggers and foreign keys on both sides;
 *   <li>{@code report} sends some of its tables to MariaDB, filtered and masked;
 *   <li>{@code churn} has tables under random migrations, on three partitions;
 *   <li>{@code upgraded}, and the two-way pair {@code east} and {@code west}, go on from what the last release stored.
 * </ul>
 */
final class Estate implements AutoCloseable {
    static final String SECRET = "correct horse battery staple";
    static final Duration SESSION_TIMEOUT = Duration.ofSeconds(6);
    static final String REPORT = "report";

    /** It has several chunks. */
    static final String LARGE = "keyed_a";

    static final int LARGE_ROWS = 24_000;

    private static final Release RELEASE = new Release("0.1.0");

    final Random random;
    final SourceServer source = new SourceServer();
    final EmbeddedPostgres target = Cluster.newPostgres(Map.of());
    final Proxy toTarget = new Proxy(target.port());
    final RestoredPostgres old = new RestoredPostgres(RELEASE);
    final EmbeddedMariaDb mariaDb = EmbeddedMariaDb.shared();
    final TestWorker worker = TestWorker.builder()
            .named("worker")
            .set("offset.flush.interval.ms", "5000")
            .set("session.timeout.ms", String.valueOf(SESSION_TIMEOUT.toMillis()))
            .set("heartbeat.interval.ms", "500")
            .set("exactly.once.source.support", Boolean.getBoolean("soak.exactly.once") ? "enabled" : "disabled")
            .start();
    final Flow shop = flow("shop");
    final Flow churn = flow("churn");
    final Flow report = new Flow(
            Connector.postgresSource(() -> worker, REPORT, shop.origin()),
            sink(Connector.jdbcSink(() -> worker, REPORT, mariaDb.url(REPORT), mariaDb.user(), mariaDb.password())),
            shop.origin(),
            null);
    final Flow upgraded = released("oldjson", "shop", "json_twin");
    final Flow east = released("oldeast", "east", "west");
    final Flow west = released("oldwest", "west", "east");
    final List<Flow> flows = List.of(shop, churn, report, upgraded, east, west);
    final List<Table> tables = Table.createIn(churn.origin());

    private final Migrations migrations;
    private int pulses;
    private int recopies;
    private String filter;

    Estate(long seed) throws Exception {
        random = new Random(seed);
        migrations = new Migrations(seed, tables);
        RestoredKafka.restore(RELEASE, worker);
        mariaDb.recreate(REPORT);
        for (Database side : List.of(shop.origin(), shop.target())) {
            side.execute(Wholesaler.schema());
        }
        shop.origin()
                .execute("CALL open_shop()", "CREATE EXTENSION pgcrypto; ALTER TABLE customers REPLICA IDENTITY FULL");
        tables.stream()
                .filter(table -> table.name.equals(LARGE))
                .forEach(table -> table.addAnchors(churn.origin(), LARGE_ROWS));
        // The default policies would mend a lost or doubled change.
        List.of(shop, churn, report, upgraded)
                .forEach(flow -> flow.sink().set("on.missing.row", "fail").set("on.duplicate.key", "fail"));
        for (Flow flow : List.of(shop, churn)) {
            flow.origin().execute("CREATE TABLE pulse (n int PRIMARY KEY)");
        }
        churn.source()
                .set("record.format", seed % 2 == 0 ? "packed" : "envelope")
                .set("topic.creation.default.partitions", 3);
        churn.sink().set("tasks.max", 2);
        shop.source().set("topic.layout", seed % 3 == 0 ? "single" : "table");
        report.source()
                .set("table.include.list", "public.(customers|orders|audit)")
                .set("column.exclude.list", "public.customers.tags")
                .set("column.mask.list", "public.customers.email")
                .set("column.mask.secret", SECRET)
                .set("row.filters", "poor")
                .set("row.filters.poor.tables", "public.customers");
        report.sink().set("table.name.format", "${table}");
        changeFilter();
    }

    void startNewPipelines() {
        List.of(shop, churn, report).forEach(Flow::post);
    }

    void upgrade() {
        List.of(upgraded, east, west).forEach(Flow::post);
    }

    String filter() {
        return filter;
    }

    Connector changeFilter() {
        filter = "balance < " + (20 + random.nextInt(200));
        return report.source().set("row.filters.poor.where", filter);
    }

    void recopy(Flow flow, String table) {
        flow.source()
                .set("recopy.requests", "public." + table + ':' + ++recopies)
                .post();
    }

    /** No migration may wait long for Twinrow. */
    String migrate() {
        Migrations.Migration migration = migrations.next();
        churn.origin()
                .execute(Stream.concat(Stream.of("SET lock_timeout = '20s'"), migration.transactions().stream())
                        .toArray(String[]::new));
        return migration.kind() + " " + migration.table().name;
    }

    /** Waits until changes flow again, so that the next fault strikes pipelines at work. */
    void awaitPulse() {
        pulses++;
        List.of(shop, churn).forEach(flow -> flow.origin().execute("INSERT INTO pulse VALUES (" + pulses + ")"));
        for (Flow flow : List.of(shop, churn)) {
            await(
                    "pulse " + pulses + " of " + flow.source().name(),
                    () -> flow.target().count("pulse WHERE n = " + pulses) > 0);
        }
    }

    /** Fails if a task has. */
    void await(String what, BooleanSupplier condition) {
        var looks = new AtomicInteger();
        Await.until(what, () -> {
            if (looks.incrementAndGet() % 20 == 0) {
                assertHealthy();
            }
            return condition.getAsBoolean();
        });
    }

    void assertHealthy() {
        flows.forEach(Flow::assertHealthy);
    }

    <T> T any(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    @Override
    public void close() throws IOException {
        worker.kill();
        toTarget.close();
        source.close();
        target.close();
        old.close();
    }

    private Flow flow(String name) {
        Database origin = source.createDatabase(name);
        Database twin = target.createDatabase(name);
        String url = twin.url().replace(":" + twin.port(), ":" + toTarget.port());
        return new Flow(
                Connector.postgresSource(() -> worker, name, origin),
                sink(Connector.jdbcSink(() -> worker, name, url, twin.user(), twin.password())),
                origin,
                twin);
    }

    private Flow released(String prefix, String from, String to) {
        return new Flow(
                RELEASE.connector(() -> worker, prefix + "-source")
                        .set("database.port", old.server().port()),
                sink(RELEASE.connector(() -> worker, prefix + "-sink")
                        .set("connection.url", old.database(to).url())),
                old.database(from),
                old.database(to));
    }

    private static Connector sink(Connector sink) {
        return sink.set("consumer.override.session.timeout.ms", SESSION_TIMEOUT.toMillis())
                .set("consumer.override.heartbeat.interval.ms", 500)
                .set("consumer.override.metadata.max.age.ms", 2000);
    }
}

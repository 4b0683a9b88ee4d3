package io.twinrow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.Connector;
import io.twinrow.system.harness.Pipeline;
import io.twinrow.system.harness.TestWorker;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real Debezium at one end of a pipeline, and Twinrow at the other. */
class DebeziumTest {
    @AutoClose
    private static TestWorker worker;

    @AutoClose
    final Pipeline p = new Pipeline(worker);

    @BeforeAll
    static void startWorker() {
        worker = TestWorker.builder()
                .heap("1g")
                // Under a Turkish locale, Debezium sends NULL for a timestamp before the common era.
                .flags("-Duser.language=en", "-Duser.country=US")
                .set(
                        "plugin.path",
                        Cluster.pluginPath() + ","
                                + Path.of("target", "debezium").toAbsolutePath())
                .start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"org.apache.kafka.connect.json.JsonConverter", "io.twinrow.avro.AvroConverter"})
    void ourSinkAppliesDebeziumsTypesFromItsSnapshotAndItsStream(String converter) {
        String rows = """
                INSERT INTO typed (flag, small, big, real, double, fixed, free, words, bytes, day, clock, clock3, zoned_clock,
                        moment, moment3, zoned, span, bits, spot, mood, address, uid, doc, numbers, moments, texts) VALUES
                  (true, -32768, -9223372036854775808, 0.1, 0.30000000000000004, -1.50, 1e-30, E'naïve\\t\\\\N 😀', '\\x00ff',
                   '1969-12-31', '24:00', '01:02:03.004', '06:30+00', '1969-12-31 23:59:59.999999', '12000-01-01 00:00:00.5',
                   '2024-02-29 23:59:59.5+00', '-100:00:00.000001', '0000000101', '(1,2.5)', 'glad', '10.0.0.1',
                   'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1, null]}', '{1.5,NULL}', '{2020-01-01 01:01:01.5}', '{"a b","",NULL}');
                INSERT INTO typed (day, moment, moment3, zoned) VALUES
                  ('infinity', 'infinity', 'infinity', 'infinity'), ('-infinity', '-infinity', '-infinity', '-infinity'),
                  (NULL, '0044-03-15 01:00 BC', NULL, '0044-03-15 01:00+00 BC')""";
        p.sourceDb().execute("""
                CREATE TYPE mood AS ENUM ('glad', 'sad');
                CREATE TABLE typed (id serial PRIMARY KEY, flag boolean, small smallint, big bigint, real real, double float8,
                  fixed numeric(6,2), free numeric, words varchar(20), bytes bytea, day date, clock time, clock3 time(3),
                  zoned_clock timetz, moment timestamp, moment3 timestamp(3), zoned timestamptz, span interval, bits bit(10),
                  spot point, mood mood, address inet, uid uuid, doc jsonb, numbers numeric[], moments timestamp[], texts text[])""", rows);
        for (Connector connector : List.of(debeziumSource(), p.sink())) {
            connector.set("key.converter", converter).set("value.converter", converter);
        }
        p.start().awaitExact("typed");

        p.sourceDb().execute(rows, "UPDATE typed SET flag = false WHERE id = 1", "DELETE FROM typed WHERE id = 2");
        p.awaitExact("typed");
    }

    @Test
    void ourSinkKeepsValuesThatDebeziumLeftUnsentAndMatchesKeylessRows() {
        p.sourceDb().execute("""
                CREATE TABLE keyed (id int PRIMARY KEY, n int NOT NULL, words text, bytes bytea, doc jsonb, numbers int[], ids uuid[]);
                ALTER TABLE keyed ALTER words SET STORAGE EXTERNAL, ALTER bytes SET STORAGE EXTERNAL, ALTER doc SET STORAGE EXTERNAL,
                  ALTER numbers SET STORAGE EXTERNAL, ALTER ids SET STORAGE EXTERNAL;
                INSERT INTO keyed SELECT id, 1, long, long::bytea, to_jsonb(long), array_fill(id, '{3000}'), array_fill(gen_random_uuid(), '{900}')
                  FROM generate_series(1, 3) id, repeat('x' || id, 4000) long;
                CREATE TABLE keyless (name text, amount numeric(6,2), span interval);
                ALTER TABLE keyless REPLICA IDENTITY FULL;
                INSERT INTO keyless VALUES ('Ann', 1.5, '1:00'), ('Ann', 1.5, '1:00'), ('Ann', 1.5, '1:00'), (NULL, NULL, NULL)""");
        debeziumSource().set("skipped.operations", "none");
        p.start().awaitExact("keyed", "keyless");

        p.sourceDb()
                .execute(
                        "UPDATE keyed SET n = 2 WHERE id = 1",
                        "UPDATE keyed SET id = 20 WHERE id = 2",
                        "DELETE FROM keyed WHERE id = 3",
                        "DELETE FROM keyless WHERE ctid = (SELECT min(ctid) FROM keyless)",
                        "UPDATE keyless SET name = 'Bo' WHERE ctid = (SELECT min(ctid) FROM keyless) OR name IS NULL");
        p.awaitExact("keyed", "keyless");

        p.sink().stop();
        p.sink().resetOffsets();
        p.sink().resume();
        p.sourceDb().execute("INSERT INTO keyless VALUES ('Cy', 0, NULL)");
        p.awaitExact("keyed", "keyless");

        p.sourceDb()
                .execute(
                        "TRUNCATE keyed, keyless",
                        "INSERT INTO keyed VALUES (1, 9); INSERT INTO keyless VALUES ('Di')");
        p.awaitExact("keyed", "keyless");
    }

    @Test
    void extractNewRecordStateFlattensOurRecordsAndOurSinkAppliesTheFlatOnes() {
        createOrders();
        p.source()
                .set("transforms", "unwrap,anonymous")
                .set("transforms.unwrap.type", "io.debezium.transforms.ExtractNewRecordState")
                .set("transforms.anonymous.type", "org.apache.kafka.connect.transforms.DropHeaders")
                .set("transforms.anonymous.headers", "twinrow.position");
        p.sink().set("table.name.format", "public.orders");
        p.start().awaitExact("orders");

        changeOrders();

        p.awaitExact("orders");
        assertThat(p.awaitRecords("public.orders", 1).get(0).value().get("item").asText())
                .isEqualTo("tea");
    }

    @Test
    void debeziumsJdbcSinkReadsOurTopicsUnchanged() {
        createOrders();
        p.sink().config().keySet().stream()
                .filter(option -> option.matches("auto\\..*|connection\\.user"))
                .forEach(p.sink()::unset);
        p.sink()
                .set("connector.class", "io.debezium.connector.jdbc.JdbcSinkConnector")
                .set("connection.username", p.targetDb().user())
                .set("collection.name.format", "${source.table}")
                .set("schema.evolution", "basic")
                .set("insert.mode", "upsert")
                .set("primary.key.mode", "record_key")
                .set("delete.enabled", true)
                .set("truncate.enabled", true);
        p.start().awaitExact("orders");

        changeOrders();
        p.awaitExact("orders");

        p.sourceDb().execute("TRUNCATE orders", "INSERT INTO orders (id) VALUES (1)");
        p.awaitExact("orders");
    }

    private void createOrders() {
        p.sourceDb().execute("""
                CREATE TABLE orders (id int PRIMARY KEY, item text, price numeric(8,2), day date, placed timestamp, paid timestamptz, uid uuid);
                INSERT INTO orders SELECT n, 'tea', n * 1.25, '2024-02-29', '2024-02-29 10:00:00.123456', '2024-03-01 10:00+00', gen_random_uuid()
                  FROM generate_series(1, 4) n""");
    }

    private void changeOrders() {
        p.sourceDb()
                .execute(
                        "UPDATE orders SET item = NULL WHERE id = 1",
                        "UPDATE orders SET id = 20 WHERE id = 2",
                        "DELETE FROM orders WHERE id = 3",
                        "INSERT INTO orders (id) VALUES (5)");
    }

    /** The sample source's options are Debezium's too. The slot's name is the one that the pipeline cleans up. */
    private Connector debeziumSource() {
        return p.source()
                .set("connector.class", "io.debezium.connector.postgresql.PostgresConnector")
                .set("plugin.name", "pgoutput")
                .set("slot.name", "twinrow_" + p.prefix());
    }
}

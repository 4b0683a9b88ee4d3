package io.twinrow.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.twinrow.cli.Outcome;
import io.twinrow.cli.TwoDatabases;
import io.twinrow.embedded.EmbeddedPostgres;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
    @TempDir
    Path folder;

    TwoDatabases databases;

    @BeforeEach
    void createDatabases() {
        databases = new TwoDatabases(folder);
    }

    @Test
    void warnsOfMorePartitionsThanTheServerCanLock() {
        try (var server = EmbeddedPostgres.start(
                folder.resolve("server.log"), Map.of("max_locks_per_transaction", "10", "max_connections", "20"))) {
            var small = new TwoDatabases(folder, "shop", server.createDatabase(), databases.target);
            String partitions =
                    "DO $$ BEGIN FOR n IN %d..%d LOOP EXECUTE format('CREATE TABLE p%%s PARTITION OF t FOR VALUES IN (%%1$s)', n); COMMIT; END LOOP; END $$";
            small.source.execute(
                    "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id)", partitions.formatted(1, 99));
            assertThat(Outcome.of("check", small.sourceFile()).words()).doesNotContain("locks");

            small.source.execute(partitions.formatted(100, 100));
            assertThat(Outcome.of("check", small.sourceFile()).words())
                    .contains("takes 202 locks, and the server has room for 200", "max_locks_per_transaction");
        }
    }

    @Test
    void explainsEachKeyAndChangesNothing() {
        databases.source.execute("""
                CREATE TABLE people (id int PRIMARY KEY);
                CREATE TABLE contacts (email text, name text);
                CREATE TABLE lines (order_no int, line int, item text);
                INSERT INTO contacts VALUES ('a', '1'), ('a', '2'), ('a', '3'), ('b', '4'), ('b', '5'), ('c', '6'), (NULL, '7');
                INSERT INTO lines VALUES (1, 1, 'x'), (1, 2, 'x'), (2, 1, 'x');
                ALTER TABLE contacts REPLICA IDENTITY FULL""");
        databases.sourceConfig.put("message.key.columns", "public.contacts:email");

        assertThat(Outcome.of("check", databases.sourceFile()).exits(1).words())
                .contains(
                        "public.people unique (id) primary key people_pkey replica identity (id) 0",
                        "public.contacts logical (email) set by message.key.columns replica identity full 2",
                        "the key repeats: 2 values in 5 rows\n email='a': 3 rows\n email='b': 2 rows",
                        "the key holds NULL in 1 row",
                        "Fix: run ALTER TABLE \"public\".\"lines\" REPLICA IDENTITY FULL",
                        "message.key.columns=public.lines:order_no,line",
                        "3 findings.");
        Outcome.of("check", databases.sourceFile(), "--table", "people").exits(0);

        databases.sourceConfig.put("replica.identity.autoset", "true");
        databases.sinkConfig.put("auto.create", "true");
        databases.run("check", "--table", "lines,people").exits(0);
        assertThat(databases.source.count("pg_publication")
                        + databases.source.count("pg_class WHERE relreplident = 'f'"))
                .isEqualTo(1);
        assertThat(databases.target.count("pg_namespace WHERE nspname = 'twinrow'")
                        + databases.target.count("pg_tables WHERE schemaname = 'public'"))
                .isZero();
    }

    @Test
    void findsMissingGrantsOnBothSides() {
        databases.source.execute("CREATE ROLE clerk LOGIN PASSWORD 'clerk'");
        databases.executeOnBoth(
                "CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t ON DELETE CASCADE); CREATE TABLE u (n int)");
        databases.sourceConfig.putAll(Map.of("database.user", "clerk", "database.password", "clerk"));
        databases.sinkConfig.putAll(Map.of("connection.user", "clerk", "connection.password", "clerk"));

        assertThat(databases.run("check").exits(1).out())
                .contains("REPLICATION", "GRANT SELECT ON \"public\".\"t\"", "INSERT, UPDATE, DELETE")
                .contains("session_replication_role", "CREATE INDEX");
    }

    @Test
    void findsATargetThatIsMissingDiffersOrLacksAnIndex() {
        databases.source.execute("""
                CREATE TABLE absent (id int PRIMARY KEY);
                CREATE TABLE narrow (id int PRIMARY KEY, extra text);
                CREATE TABLE slow (id int PRIMARY KEY)""");
        databases.target.execute("CREATE TABLE narrow (id int PRIMARY KEY); CREATE TABLE slow (id int)");

        JsonNode tables = databases.run("check", "--json").exits(1).json().path("tables");

        Map<String, String> fixes = new HashMap<>();
        tables.forEach(table -> fixes.put(
                table.path("table").asText(), table.at("/findings/0/fix").asText()));
        assertThat(fixes.get("public.absent")).contains("auto.create");
        assertThat(fixes.get("public.narrow")).contains("auto.evolve");
        assertThat(fixes.get("public.slow")).contains("CREATE INDEX");
    }

    @Test
    void twoDirectionsMustAgreeAndHoldTheSameRows() {
        var back = new TwoDatabases(folder, "depot", /* source= */ databases.target, /* target= */ databases.source);
        databases.executeOnBoth(
                "CREATE TABLE t (id int PRIMARY KEY, v int NOT NULL); ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t VALUES (1, 1)");
        databases.sourceConfig.put("on.replicated.change", "skip");
        List.of(databases, back).forEach(direction -> direction.sinkConfig.put("on.conflict", "overwrite"));
        back.sourceConfig.putAll(Map.of("on.replicated.change", "SKIP", "snapshot.mode", "no_data"));
        Supplier<Outcome> check = () ->
                Outcome.of("check", back.sinkFile(), databases.sinkFile(), databases.sourceFile(), back.sourceFile());
        check.get().exits(0);

        back.sourceConfig.putAll(
                Map.of("on.replicated.change", "fail", "skipped.operations", "t", "message.key.columns", "public.t:v"));
        back.sinkConfig.put("on.conflict", "fail");
        databases.target.execute("INSERT INTO t VALUES (2, 2)");

        assertThat(check.get().exits(1).out())
                .contains(
                        "on.replicated.change is fail",
                        "skipped.operations is none from shop, but t from depot",
                        "the key is unique (id) from shop, but logical (v) from depot",
                        "on.conflict is overwrite from shop, but fail from depot",
                        "0 only at shop, 1 only at depot");
    }

    @Test
    void findsValuesThatRepeatUnderTheTargetsOwnKey() {
        databases.source.execute("""
                CREATE TABLE lines (item text, order_no int NOT NULL);
                ALTER TABLE lines REPLICA IDENTITY FULL;
                INSERT INTO lines VALUES ('a', 1), ('b', 1), ('c', 2)""");
        databases.target.execute("CREATE TABLE lines (order_no int PRIMARY KEY, item text)");

        assertThat(databases.run("check").exits(1).out())
                .contains("keeps (order_no) unique, but the source repeats 1 value in 2 rows", "order_no=1: 2 rows");

        databases.source.execute("DELETE FROM lines WHERE item = 'b'");
        databases.run("check").exits(0);
    }

    @Test
    void checksTheRestOfATargetThatWillGainAColumn() {
        databases.source.execute("CREATE TABLE t (a bigint, b text); ALTER TABLE t REPLICA IDENTITY FULL");
        databases.target.execute("CREATE TABLE t (a int); INSERT INTO t VALUES (1)");
        databases.sinkConfig.put("auto.evolve", "true");

        assertThat(databases.run("check").exits(1).out())
                .contains("The sink will add b", "a as integer, where the source has bigint", "already holds rows");
    }

    @Test
    void findsASinksPatternThatMatchesNoTable() {
        databases.executeOnBoth("CREATE TABLE orders (id int PRIMARY KEY)");
        databases.sinkConfig.putAll(Map.of(
                "overrides", "strict", "overrides.strict.tables", "orders", "overrides.strict.on.missing.row", "fail"));
        assertThat(databases.run("check").exits(1).out())
                .contains("overrides.strict.tables", "orders matches no table");

        databases.sinkConfig.put("overrides.strict.tables", "public.orders");
        databases.run("check").exits(0);
    }
}

package io.twinrow.cli.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.cli.TwoDatabases;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepairCommandTest {
    @TempDir
    Path folder;

    TwoDatabases databases;

    @BeforeEach
    void createDatabases() {
        databases = new TwoDatabases(folder);
    }

    @Test
    void showsItsStatementsThenChangesOnlyTheCopiesThatDiffer() {
        databases.executeOnBoth(
                "CREATE TABLE moves (item text, n numeric, j json); CREATE TABLE people (id int PRIMARY KEY, name text)");
        databases.source.execute("""
                INSERT INTO moves VALUES ('a', 1, '1'), ('a', 1, '1'), ('b', 1.0, '1'), ('it''s', NULL, '{}'), ('it''s', NULL, '{}');
                INSERT INTO people VALUES (1, 'same'), (2, NULL)""");
        databases.target.execute("""
                INSERT INTO moves VALUES ('a', 1, '1'), ('a', 1, '1'), ('a', 1, '1'), ('b', 1.0, '1'), ('b', 1.00, '1');
                INSERT INTO people VALUES (1, 'same'), (2, 'stale'), (3, 'extra')""");
        String written = databases.target.value("SELECT xmin FROM people");

        assertThat(databases.run("repair").exits(1).out())
                .contains("DELETE FROM", "INSERT INTO", "UPDATE", "'it''s'", "--yes");
        assertThat(databases.target.count("people")).isEqualTo(3);

        databases.run("repair", "--yes").exits(0);

        databases.assertExact("moves");
        databases.assertExact("people");
        assertThat(databases.target.column("SELECT item FROM moves WHERE xmin = '" + written + "'"))
                .containsExactlyInAnyOrder("a", "a", "b");
        assertThat(databases.target.column("SELECT name FROM people WHERE xmin = '" + written + "'"))
                .containsExactly("same");
        assertThat(databases.run("repair").exits(0).out()).contains("Nothing to repair");
    }

    @Test
    void followsForeignKeys() {
        databases.executeOnBoth(
                "CREATE TABLE z_parent (id int PRIMARY KEY); CREATE TABLE a_child (id int PRIMARY KEY, parent int REFERENCES z_parent)");
        databases.source.execute("INSERT INTO z_parent VALUES (1); INSERT INTO a_child VALUES (1, 1), (3, 1)");
        databases.target.execute("INSERT INTO z_parent VALUES (2); INSERT INTO a_child VALUES (2, 2), (3, 2)");

        databases.run("repair", "--yes").exits(0);

        databases.assertExact("z_parent");
        databases.assertExact("a_child");
    }

    @Test
    void changesNothingUnlessEveryTableEndsExact() {
        databases.executeOnBoth("CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY, v text)");
        databases.source.execute("INSERT INTO a VALUES (1); INSERT INTO b VALUES (1, 'x')");
        databases.target.execute("""
                CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.v = upper(NEW.v); RETURN NEW; END';
                CREATE TRIGGER shout BEFORE INSERT ON b FOR EACH ROW EXECUTE FUNCTION shout()""");

        assertThat(databases.run("repair", "--yes").exits(2).err())
                .contains("public.b", "still differ", "Nothing was changed");

        assertThat(databases.target.count("a") + databases.target.count("b")).isZero();
    }

    @Test
    void marksRowsUnderSoftDeletes() {
        databases.source.execute("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'back')");
        databases.target.execute("""
                CREATE TABLE t (id int PRIMARY KEY, v text, _twinrow_deleted boolean NOT NULL DEFAULT false);
                INSERT INTO t VALUES (1, 'gone', true), (2, 'extra', false)""");
        databases.sinkConfig.put("delete.mode", "soft");

        databases.run("repair", "--yes").exits(0);

        assertThat(databases.target.column("SELECT t::text FROM t ORDER BY id"))
                .containsExactly("(1,back,f)", "(2,extra,t)");
    }

    @Test
    void refusesATargetThatIsMeantToDiffer() {
        databases.executeOnBoth("CREATE TABLE t (id int PRIMARY KEY)");
        databases.target.execute("INSERT INTO t VALUES (1)");
        databases.sourceConfig.put("skipped.operations", "d");

        assertThat(databases.run("repair", "--yes").exits(2).err()).contains("skipped.operations");
        assertThat(databases.target.count("t")).isOne();
    }

    @Test
    void neverCascadesIntoATableThatItIsNotRepairing() {
        databases.executeOnBoth("""
                CREATE TABLE parent (id int PRIMARY KEY, code text UNIQUE);
                CREATE TABLE child (id int PRIMARY KEY, code text REFERENCES parent (code) ON DELETE CASCADE)""");
        databases.source.execute("INSERT INTO parent VALUES (1, 'A'); INSERT INTO child VALUES (1, 'A')");
        databases.target.execute("INSERT INTO parent VALUES (7, 'A'), (8, 'B'); INSERT INTO child VALUES (1, 'A')");

        assertThat(databases.run("repair", "--yes").exits(2).err()).contains("public.child", "foreign key");
        databases.assertExact("child");

        databases.target.execute("UPDATE parent SET id = 1 WHERE id = 7");
        databases.run("repair", "--yes").exits(0);
        databases.assertExact("parent");
        databases.assertExact("child");
    }

    @Test
    void aRingCountsAsTwoWay() {
        databases.executeOnBoth("CREATE TABLE t (id int PRIMARY KEY)");
        databases.target.execute("INSERT INTO t VALUES (1)");
        databases.sourceConfig.putAll(Map.of(
                "on.replicated.change", "forward",
                "transforms", "ring",
                "transforms.ring.type", "io.twinrow.smt.DropOrigin",
                "transforms.ring.origins", "b"));

        assertThat(databases.run("repair", "--yes").exits(2).err()).contains("Both sides take writes", "--idle");
        assertThat(databases.target.count("t")).isOne();
    }
}

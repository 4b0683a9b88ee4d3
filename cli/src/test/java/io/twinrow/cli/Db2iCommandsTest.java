package io.twinrow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.simulated.ibmi.ScratchLibrary;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands with a simulated Db2 for i as the target. */
class Db2iCommandsTest {
    @AutoClose
    final ScratchLibrary library = ScratchLibrary.simulated("DEPOT");

    TwoDatabases databases;

    @BeforeEach
    void createDatabases(@TempDir Path folder) {
        databases = new TwoDatabases(folder);
        databases.writeTo(library.url().replaceFirst(";.*", "/DEPOT"), library.user(), library.password());
    }

    @Test
    void checksComparesAndRepairs() {
        databases.source.execute("""
                CREATE TABLE moves (item text, price numeric, paid boolean, placed timestamptz, weight numeric(5, 2));
                ALTER TABLE moves REPLICA IDENTITY FULL;
                INSERT INTO moves VALUES ('bolt', 1.5, true, '2026-01-05 12:00:00.5+02', 2), ('bolt', 1.5, true, '2026-01-05 12:00:00.5+02', 2),
                                         ('nut', NULL, false, NULL, NULL);
                CREATE TABLE people (id int PRIMARY KEY, name varchar(9));
                INSERT INTO people VALUES (1, 'same'), (2, 'new')""");
        assertThat(databases.run("check").exits(1).out())
                .contains("does not exist", "CREATE TABLE \"DEPOT\".\"MOVES\"");

        library.sql(
                "CREATE TABLE $L.MOVES (ITEM CHAR(6), PRICE DECIMAL(7, 2), PAID SMALLINT, PLACED TIMESTAMP, WEIGHT INTEGER)",
                "INSERT INTO $L.MOVES VALUES ('bolt', 1.5, 1, '2026-01-05 10:00:00.5', 2)",
                "INSERT INTO $L.MOVES VALUES ('nut', NULL, 0, NULL, NULL), ('NUT', NULL, 0, NULL, NULL)",
                "CREATE TABLE $L.PEOPLE (ID INTEGER NOT NULL PRIMARY KEY, NAME VARCHAR(9))",
                "INSERT INTO $L.PEOPLE VALUES (1, 'same'), (2, 'old')");
        assertThat(databases.run("check").exits(1).out()).contains("has no index for finding rows", "CREATE INDEX");
        databases.run("check", "--table", "people").exits(0);
        databases.run("compare", "--count").exits(0);
        assertThat(databases.run("compare").exits(1).words())
                .contains(
                        "different 3 3 1 1 0",
                        "2 in source, 1 in target item='bolt",
                        "only in target item='NUT",
                        "id=2: name is 'new' in source, 'old' in target");

        databases.run("repair", "--yes").exits(0);

        String bolt = "bolt  |1.50|1|2026-01-05 10:00:00.500000|2";
        assertThat(library.rows("SELECT * FROM $L.MOVES")).containsExactly(bolt, bolt, "nut   |null|0|null|null");
        assertThat(library.rows("SELECT * FROM $L.PEOPLE")).containsExactly("1|same", "2|new");
        databases.run("compare").exits(0);
    }

    @Test
    void checkFindsMissingAuthorityAndATableThatIsNotJournaled() {
        databases.source.execute("CREATE TABLE t (id int PRIMARY KEY)");
        library.sql("CREATE TABLE $L.T (ID INTEGER NOT NULL PRIMARY KEY)");
        library.host().faults().denyAuthority(sql -> sql.matches("(UPDATE|DELETE) .*"));
        assertThat(databases.run("check").exits(1).out())
                .contains("GRANT UPDATE, DELETE ON \"DEPOT\".\"T\" TO \"APP\"");

        library.host().faults().denyAuthority(sql -> false);
        library.cl("ENDJRNPF FILE($L/T)");
        assertThat(databases.run("check").exits(1).out()).contains("not journaled", "STRJRNPF");
    }
}

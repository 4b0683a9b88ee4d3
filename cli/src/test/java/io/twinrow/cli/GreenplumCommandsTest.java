package io.twinrow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.embedded.GreenplumDisguise;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands through Greenplum's dialect. */
class GreenplumCommandsTest {
    @Test
    void checksComparesAndRepairs(@TempDir Path folder) {
        var databases = new TwoDatabases(folder);
        databases.sinkConfig.put("connection.url", GreenplumDisguise.putOn(databases.target));
        String tables = """
                CREATE TABLE moves (item text, price numeric(7, 2), kind regclass);
                ALTER TABLE moves REPLICA IDENTITY FULL;
                CREATE TABLE people (id int PRIMARY KEY, name text)""";
        databases.source.execute(tables, """
                INSERT INTO moves VALUES ('bolt', 1.5, 'moves'), ('bolt', 1.5, 'moves'), ('nut', NULL, 'people');
                INSERT INTO people VALUES (1, 'same'), (2, 'new')""");
        assertThat(databases.run("check").exits(1).out()).contains("DISTRIBUTED BY (\"id\")");

        databases.target.execute(tables, """
                DELETE FROM gp_distribution_policy;
                INSERT INTO gp_distribution_policy VALUES ('moves'::regclass, 'p', '1'), ('people'::regclass, 'p', '1');
                INSERT INTO moves VALUES ('bolt', 1.5, 'moves'), ('nut', NULL, 'people'), ('nut', NULL, 'people');
                INSERT INTO people VALUES (1, 'same'), (2, 'old')""");
        databases.run("check", "--table", "people").exits(0);
        databases.run("compare", "--count").exits(0);
        assertThat(databases.run("compare").exits(1).words())
                .contains("public.moves different 3 3 1 1 0", "id=2: name is 'new' in source, 'old' in target");

        databases.run("repair", "--yes").exits(0);

        databases.assertExact("moves");
        databases.assertExact("people");
    }
}

package io.twinrow.cli.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.cli.TwoDatabases;
import io.twinrow.cli.config.ConnectorFile;
import io.twinrow.cli.pipeline.Pipeline;
import io.twinrow.cli.pipeline.TablePair;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes that fall between two looks at a table. */
class UnderWritesTest {
    @TempDir
    Path folder;

    @AutoClose
    Pipeline pipeline;

    TwoDatabases databases;
    TablePair pair;

    @BeforeEach
    void createTables() throws SQLException {
        databases = new TwoDatabases(folder);
        databases.executeOnBoth(
                "CREATE TABLE t (id int PRIMARY KEY, views int, body text); INSERT INTO t VALUES (1, 0, 'a'), (2, 0, 'b')");
        pipeline = Pipeline.open(ConnectorFile.read(databases.sourceFile()), ConnectorFile.read(databases.sinkFile()));
        pair = pipeline.pair(pipeline.routes().get(0));
    }

    @Test
    void aDifferenceThatOutlivesAnUpdateIsFound() throws SQLException {
        databases.target.execute("UPDATE t SET body = 'wrong' WHERE id = 1");
        databases.source.execute("UPDATE t SET views = 1 WHERE id = 2");
        try (var diff = new TableDiff(pair)) {
            diff.firstLook();
            databases.executeOnBoth("UPDATE t SET views = 2");
            diff.lookAgain(true);
            assertThat(diff.differs()).isFalse();
            diff.lookAgain(true);

            assertThat(TableResult.of(diff, 9).examples())
                    .singleElement()
                    .satisfies(example -> assertThat(example.targetValues()).containsEntry("body", "wrong"));
        }
    }

    @Test
    void aStuckRowIsCountedOnceWhileItsSourceKeepsChanging() throws SQLException {
        databases.target.execute("UPDATE t SET body = 'stuck' WHERE id = 1");
        try (var diff = new TableDiff(pair)) {
            diff.firstLook();
            for (int look = 0; look < 5; look++) {
                databases.source.execute("UPDATE t SET views = views + 1 WHERE id = 1");
                diff.lookAgain(true);
            }

            assertThat(TableResult.of(diff, 9).onlyInTarget()).isOne();
        }
    }

    @Test
    void countsOfAGrowingTableSayHowMuchTheyCouldMiss() throws SQLException {
        databases.target.execute("DELETE FROM t WHERE id = 1");
        var counts = new CountDiff(pair);
        databases.executeOnBoth("INSERT INTO t VALUES (3), (4), (5)");
        counts.countAgain();

        assertThat(counts.verdict().orElseThrow().notes())
                .singleElement()
                .asString()
                .contains("up to 3 rows");
    }
}

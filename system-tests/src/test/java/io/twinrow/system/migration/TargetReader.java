package io.twinrow.system.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.cli.command.Wait;
import io.twinrow.embedded.Database;
import io.twinrow.system.harness.BackgroundWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Keeps counting the anchor rows of a target's tables. Closing it fails if any count was ever short, or doubled. */
public final class TargetReader implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(40);

    private final CompletableFuture<Integer> reading;
    private volatile boolean closed;

    public TargetReader(Database target, List<Table> tables) {
        List<Table> lasting = tables.stream()
                .filter(table -> table.kind != Table.Kind.DISPOSABLE)
                .toList();
        reading =
                CompletableFuture.supplyAsync(() -> read(target, lasting), task -> new Thread(task, "reader").start());
    }

    /** Fails if a look has. */
    public void assertHealthy() {
        assertThat(reading).isNotDone();
    }

    @Override
    public void close() {
        closed = true;
        assertThat(reading.join()).as("looks at the target").isPositive();
    }

    private int read(Database target, List<Table> tables) {
        int looks = 0;
        while (!closed) {
            try (Connection connection = target.connect();
                    Statement statement = connection.createStatement()) {
                for (; !closed; looks++) {
                    for (Table table : tables) {
                        assertThat(anchors(statement, table))
                                .as("anchor rows that a reader saw in " + table.name)
                                .isEqualTo(table.anchors);
                    }
                    Wait.pause(PAUSE);
                }
            } catch (SQLException e) {
                BackgroundWriter.tolerate(e, BackgroundWriter.SERVER_AWAY);
            }
        }
        return looks;
    }

    private static int anchors(Statement statement, Table table) throws SQLException {
        try (ResultSet count =
                statement.executeQuery("SELECT count(*) FROM " + table.name + " WHERE id < " + Table.FIRST_FREE_ID)) {
            count.next();
            return count.getInt(1);
        }
    }
}

package io.twinrow.jdbc.progress;

import io.twinrow.common.Pairs;
import io.twinrow.common.config.Choice;
import io.twinrow.common.notice.TableState;
import io.twinrow.common.position.Position;
import io.twinrow.common.table.TableId;
import io.twinrow.common.task.HoldOptions;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.dialect.Dialect;
import io.twinrow.jdbc.dialect.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps {@code twinrow.table_status}.
 *
 * <p>Invariant: a table's state is worked out afresh, under its row's lock, from what its source last said and from the
 * holds of all tasks. So no task can make a table look healthy while another holds it.
 */
public final class JdbcStatusStore implements StatusStore {
    private static final String PAUSED_REASON =
            HoldOptions.TABLES_PAUSED + " of the sink names it. Remedy: take it off that list";
    private static final String HOLD = " WHERE \"twin\" = ? AND \"topic\" = ? AND \"kafka_partition\" = ?";
    private static final String HOLDS = "SELECT h.\"twin\", h.\"topic\", h.\"kafka_partition\" FROM %s h";

    private final Sql sql;
    private final OwnSql own;
    private final SinkConfig config;

    /** {@code told} has the topic and the position of the notice. */
    private record Said(TableState state, String reason, String told) {}

    public JdbcStatusStore(Dialect dialect, SinkConfig config) {
        this.config = config;
        sql = dialect.sql();
        own = new OwnSql(dialect, config);
    }

    /** This sink's tables. It needs no {@link ProgressStore#prepare}. */
    public List<TableStatus> all() throws SQLException {
        return own.exists(OwnTable.TABLE_STATUS) ? where("\"sink\" = ?", config.name()) : List.of();
    }

    /** The first offset of each of this sink's partitions that is not committed here. */
    public Map<TopicPartition, Long> applied() throws SQLException {
        String query = "SELECT \"topic\", \"kafka_partition\", \"next_offset\" FROM %s WHERE \"sink\" = ?";
        Map<TopicPartition, Long> applied = new HashMap<>();
        sql.query(
                        own.on(OwnTable.SINK_OFFSET, query),
                        row -> Map.entry(new TopicPartition(row.getString(1), row.getInt(2)), row.getLong(3)),
                        config.name())
                .forEach(place -> applied.put(place.getKey(), place.getValue()));
        return applied;
    }

    /** The latest conflicts of these twins, newest first. */
    public List<RecordedConflict> conflicts(List<Twin> twins, long sinceMs, int limit) throws SQLException {
        List<RecordedConflict> latest = new ArrayList<>();
        sql.readWhile(
                own.on(OwnTable.CONFLICT, """
                        SELECT "recorded_ms", "source", "target_schema", "target_table", "row_key", "outcome", "losing_row" \
                        FROM %s WHERE "recorded_ms" > ? ORDER BY "recorded_ms" DESC"""),
                row -> {
                    var conflict = new RecordedConflict(
                            row.getLong(1),
                            row.getString(2),
                            new TableId(row.getString(3), row.getString(4)),
                            OwnSql.text(row, 5),
                            row.getString(6),
                            OwnSql.text(row, 7));
                    if (twins.stream()
                            .anyMatch(twin -> twin.source().equals(conflict.source())
                                    && twin.target().equals(conflict.target()))) {
                        latest.add(conflict);
                    }
                    return latest.size() < limit;
                },
                sinceMs);
        return latest;
    }

    @Override
    public void heard(Lane lane, Position position, TableState state, String reason) throws SQLException {
        Twin twin = lane.twin();
        String topic = lane.partition().topic();
        Map<String, String> last = Pairs.parse(lock(twin).told());
        // Within one topic the last notice counts, since a restarted source goes back.
        if (last.containsKey(topic)
                || last.values().stream().map(Position::parse).noneMatch(told -> told.isAfter(position))) {
            write(twin, new Said(state, reason, Pairs.format(Map.of(topic, position.text()))));
        }
    }

    @Override
    public void reached(Map<Twin, Long> timesMs) throws SQLException {
        List<Twin> twins =
                timesMs.keySet().stream().sorted(Comparator.comparing(Twin::id)).toList();
        String update = own.on(
                OwnTable.TABLE_STATUS,
                "UPDATE %s SET \"current_to_ms\" = CASE WHEN \"current_to_ms\" < ? THEN ? ELSE \"current_to_ms\" END WHERE \"twin\" = ?");
        List<Object[]> values = twins.stream()
                .map(twin -> new Object[] {timesMs.get(twin), timesMs.get(twin), twin.id()})
                .toList();
        int[] counts = sql.batch(update, values);
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] == 0) {
                show(twins.get(i));
                sql.update(update, values.get(i));
            }
        }
    }

    @Override
    public void hold(Twin twin, TopicPartition partition, long offset, String reason) throws SQLException {
        Said said = lock(twin);
        sql.update(
                own.on(OwnTable.SINK_HOLD, "DELETE FROM %s" + HOLD),
                twin.id(),
                partition.topic(),
                partition.partition());
        own.insert(OwnTable.SINK_HOLD, List.<Object[]>of(new Object[] {
            twin.id(), partition.topic(), partition.partition(), config.name(), offset, own.fitting(reason)
        }));
        write(twin, said);
    }

    @Override
    public void releasePassed() throws SQLException {
        release(own.on(OwnTable.SINK_HOLD, HOLDS) + own.on(OwnTable.SINK_OFFSET, """
                         JOIN %s o ON o."sink" = h."sink" AND o."topic" = h."topic" AND o."kafka_partition" = h."kafka_partition"
                        WHERE h."sink" = ? AND o."next_offset" > h."kafka_offset" ORDER BY 1"""), config.name());
    }

    @Override
    public void release(TopicPartition partition) throws SQLException {
        release(
                own.on(OwnTable.SINK_HOLD, HOLDS + " WHERE \"sink\" = ? AND \"topic\" = ? AND \"kafka_partition\" = ?"),
                config.name(),
                partition.topic(),
                partition.partition());
    }

    private void release(String query, Object... values) throws SQLException {
        for (Object[] hold :
                sql.query(query, row -> new Object[] {row.getString(1), row.getString(2), row.getLong(3)}, values)) {
            for (TableStatus status : where("\"twin\" = ?", hold[0])) {
                Said said = lock(status.twin());
                sql.update(own.on(OwnTable.SINK_HOLD, "DELETE FROM %s" + HOLD), hold);
                write(status.twin(), said);
            }
        }
    }

    @Override
    public void showPauses() throws SQLException {
        for (TableStatus status : where("\"sink\" = ?", config.name())) {
            if (isPaused(status.twin()) != status.reason().equals(PAUSED_REASON)) {
                show(status.twin());
            }
        }
    }

    @Override
    public void show(Twin twin) throws SQLException {
        write(twin, lock(twin));
    }

    private List<TableStatus> where(String condition, Object value) throws SQLException {
        return sql.query(
                own.on(
                        OwnTable.TABLE_STATUS,
                        "SELECT " + OwnSql.TWIN_COLUMNS
                                + ", \"state\", \"reason\", \"current_to_ms\", \"source_state\", \"source_reason\" FROM %s WHERE "
                                + condition + " ORDER BY \"twin\""),
                row -> new TableStatus(
                        OwnSql.twin(row),
                        state(row, 7),
                        OwnSql.text(row, 8),
                        row.getLong(9),
                        state(row, 10),
                        state(row, 7) == state(row, 10) && OwnSql.text(row, 8).equals(OwnSql.text(row, 11))),
                value);
    }

    /** A producer that sends no notices counts as streaming. */
    private Said lock(Twin twin) throws SQLException {
        List<Said> stored = sql.lock(
                own.locking(
                        OwnTable.TABLE_STATUS,
                        "SELECT \"source_state\", \"source_reason\", \"source_told\" FROM %s",
                        " WHERE \"twin\" = ?",
                        true),
                row -> new Said(state(row, 1), OwnSql.text(row, 2), OwnSql.text(row, 3)),
                twin.id());
        if (!stored.isEmpty()) {
            return stored.get(0);
        }
        String streaming = Choice.text(TableState.STREAMING);
        own.insert(
                OwnTable.TABLE_STATUS,
                List.<Object[]>of(OwnSql.rowOf(twin, config.name(), streaming, "", 0L, streaming, "", "")));
        return new Said(TableState.STREAMING, "", "");
    }

    private void write(Twin twin, Said bySource) throws SQLException {
        List<String> holds =
                sql.texts(own.on(OwnTable.SINK_HOLD, "SELECT \"reason\" FROM %s WHERE \"twin\" = ?"), twin.id());
        Said shown = isPaused(twin)
                ? new Said(TableState.PAUSED, PAUSED_REASON, "")
                : holds.isEmpty() ? bySource : new Said(TableState.HELD, holds.get(0), "");
        sql.update(
                own.on(OwnTable.TABLE_STATUS, """
                        UPDATE %s SET "sink" = ?, "state" = ?, "reason" = ?, "source_state" = ?, "source_reason" = ?, "source_told" = ? WHERE "twin" = ?"""),
                config.name(),
                Choice.text(shown.state()),
                shown.reason(),
                Choice.text(bySource.state()),
                bySource.reason(),
                bySource.told(),
                twin.id());
    }

    private boolean isPaused(Twin twin) {
        return config.holds().pauses(twin.sourceTable());
    }

    private static TableState state(ResultSet row, int column) throws SQLException {
        return TableState.valueOf(row.getString(column).toUpperCase(Locale.ROOT));
    }
}

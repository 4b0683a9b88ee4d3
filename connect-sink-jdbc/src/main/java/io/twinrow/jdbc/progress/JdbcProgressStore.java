package io.twinrow.jdbc.progress;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.Deflated;
import io.twinrow.common.config.Choice;
import io.twinrow.common.mark.WriteMark;
import io.twinrow.common.position.Position;
import io.twinrow.common.task.Retries;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.dialect.Dialect;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.schema.KnownColumns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Keeps progress in the sink's own tables. */
public final class JdbcProgressStore implements ProgressStore {
    private static final String STATES = """
            SELECT "twin", "ownership", "copy_position", "floor_position", "known_columns", "details" FROM %s""";

    /** Redshift's longest text has 65,535 bytes, which the columns of a wide table exceed. */
    private static final int LONGEST_PLAIN = 16_000;

    private static final String DEFLATED = "deflated:";
    private static final String LANE = " WHERE \"twin\" = ? AND \"topic\" = ? AND \"kafka_partition\" = ?";
    private static final String TOPIC = " WHERE \"sink\" = ? AND \"topic\" = ?";
    private static final String PARTITION = TOPIC + " AND \"kafka_partition\" = ?";

    /** The longest list that every database takes. */
    private static final int LOCKED_AT_ONCE = 1000;

    private final Sql sql;
    private final Dialect dialect;
    private final SinkConfig config;
    private final OwnSql own;

    public JdbcProgressStore(Dialect dialect, SinkConfig config) {
        this.dialect = dialect;
        this.config = config;
        sql = dialect.sql();
        own = new OwnSql(dialect, config);
    }

    @Override
    public void prepare() throws SQLException {
        new OwnFormat(own).prepare();
    }

    @Override
    public @Nullable Mark mark(Twin twin, TopicPartition partition) throws SQLException {
        List<Mark> marks = sql.query(
                own.on(OwnTable.SINK_PROGRESS, "SELECT \"last_position\", \"kafka_offset\" FROM %s" + LANE),
                row -> new Mark(Position.parse(row.getString(1)), row.getLong(2)),
                twin.id(),
                partition.topic(),
                partition.partition());
        return marks.isEmpty() ? null : marks.get(0);
    }

    @Override
    public List<Position> positions(Twin twin) throws SQLException {
        return sql.query(
                own.on(OwnTable.SINK_PROGRESS, "SELECT \"last_position\" FROM %s WHERE \"twin\" = ?"),
                row -> Position.parse(row.getString(1)),
                twin.id());
    }

    /** The last position applied from each partition of each of a source's twins. It needs no {@link #prepare}. */
    public Map<Twin, List<Position>> marks(String source) throws SQLException {
        if (!own.exists(OwnTable.SINK_PROGRESS) || !own.exists(OwnTable.SINK_TABLE)) {
            return Map.of();
        }
        String query =
                own.on(OwnTable.SINK_TABLE, "SELECT " + OwnSql.TWIN_COLUMNS + ", \"last_position\" FROM %s t JOIN ")
                        + own.on(OwnTable.SINK_PROGRESS, "%s p ON p.\"twin\" = t.\"twin\" WHERE \"source\" = ?");
        Map<Twin, List<Position>> marks = new HashMap<>();
        sql.query(query, row -> Map.entry(OwnSql.twin(row), Position.parse(row.getString(7))), source)
                .forEach(mark -> marks.computeIfAbsent(mark.getKey(), twin -> new ArrayList<>())
                        .add(mark.getValue()));
        return marks;
    }

    @Override
    public void move(List<Lane.Move> moves) throws SQLException {
        List<Object[]> inserts = new ArrayList<>();
        List<Object[]> updates = new ArrayList<>();
        for (Lane.Move move : moves) {
            String id = move.twin().id();
            TopicPartition partition = move.partition();
            String to = move.to().position().text();
            long offset = move.to().kafkaOffset();
            if (move.from() == null) {
                inserts.add(new Object[] {id, partition.topic(), partition.partition(), to, offset});
            } else {
                updates.add(new Object[] {
                    to,
                    offset,
                    id,
                    partition.topic(),
                    partition.partition(),
                    move.from().position().text()
                });
            }
        }
        own.insert(OwnTable.SINK_PROGRESS, inserts);
        int[] counts = sql.batch(
                own.on(
                        OwnTable.SINK_PROGRESS,
                        "UPDATE %s SET \"last_position\" = ?, \"kafka_offset\" = ?" + LANE
                                + " AND \"last_position\" = ?"),
                updates);
        if (Arrays.stream(counts).anyMatch(count -> count != 1)) {
            throw new ContestedException("the progress of a partition", null);
        }
    }

    @Override
    public Map<Twin, TwinState> lock(Collection<Twin> twins, boolean exclusive) throws SQLException {
        Map<String, Twin> byId = new TreeMap<>();
        twins.forEach(twin -> byId.put(twin.id(), twin));
        Map<Twin, TwinState> states = new HashMap<>();
        List<String> ids = List.copyOf(byId.keySet());
        for (int from = 0; from < ids.size(); from += LOCKED_AT_ONCE) {
            List<String> some = ids.subList(from, Math.min(ids.size(), from + LOCKED_AT_ONCE));
            String where = " WHERE \"twin\" IN (" + String.join(", ", Collections.nCopies(some.size(), "?"))
                    + ") ORDER BY \"twin\"";
            sql.lock(
                            own.locking(OwnTable.SINK_TABLE, STATES, where, exclusive),
                            row -> Map.entry(requireNonNull(byId.get(row.getString(1))), read(row)),
                            some.toArray())
                    .forEach(found -> states.put(found.getKey(), found.getValue()));
        }
        List<Object[]> missing = new ArrayList<>();
        for (Twin twin : byId.values()) {
            if (states.putIfAbsent(twin, TwinState.NEW) == null) {
                missing.add(OwnSql.rowOf(
                        twin,
                        config.name(),
                        Choice.text(TwinState.NEW.ownership()),
                        Position.START.text(),
                        Position.START.text(),
                        "",
                        TwinState.NEW.details()));
            }
        }
        own.insert(OwnTable.SINK_TABLE, missing);
        return states;
    }

    @Override
    public TwinState state(Twin twin) throws SQLException {
        return sql
                .query(own.on(OwnTable.SINK_TABLE, STATES + " WHERE \"twin\" = ?"), JdbcProgressStore::read, twin.id())
                .stream()
                .findFirst()
                .orElse(TwinState.NEW);
    }

    private static TwinState read(ResultSet row) throws SQLException {
        return TwinState.of(
                TwinState.Ownership.valueOf(row.getString(2).toUpperCase(Locale.ROOT)),
                Position.parse(row.getString(3)),
                Position.parse(row.getString(4)),
                KnownColumns.parse(plain(OwnSql.text(row, 5))),
                plain(OwnSql.text(row, 6)));
    }

    private static String plain(String stored) {
        return stored.startsWith(DEFLATED) ? Deflated.parse(stored.substring(DEFLATED.length())) : stored;
    }

    private static String stored(String plain) {
        return plain.length() > LONGEST_PLAIN ? DEFLATED + Deflated.format(plain) : plain;
    }

    @Override
    public void save(Twin twin, TwinState state) throws SQLException {
        sql.update(
                own.on(
                        OwnTable.SINK_TABLE,
                        "UPDATE %s SET \"ownership\" = ?, \"copy_position\" = ?, \"floor_position\" = ?, \"known_columns\" = ?, \"details\" = ? WHERE \"twin\" = ?"),
                Choice.text(state.ownership()),
                state.copy().text(),
                state.floor().text(),
                stored(state.columns().text()),
                stored(state.details()),
                twin.id());
    }

    @Override
    public boolean knows(String source) throws SQLException {
        return !sql.texts(own.on(OwnTable.SINK_TABLE, "SELECT \"twin\" FROM %s WHERE \"source\" = ?"), source)
                .isEmpty();
    }

    @Override
    public List<Twin> sharing(Twin twin) throws SQLException {
        return others(
                twin,
                "\"target_schema\" = ? AND \"target_table\" = ?",
                twin.target().schema(),
                twin.target().name());
    }

    @Override
    public List<Twin> formerTargets(Twin twin) throws SQLException {
        return others(
                        twin,
                        "\"sink\" = ? AND \"source\" = ? AND \"source_table\" = ?",
                        config.name(),
                        twin.source(),
                        twin.sourceTable().name())
                .stream()
                .filter(other -> other.sourceTable().equals(twin.sourceTable()))
                .toList();
    }

    private List<Twin> others(Twin twin, String condition, Object... values) throws SQLException {
        return twins(condition, values).stream()
                .filter(other -> !other.equals(twin) && Stage.parentOf(other).isEmpty())
                .toList();
    }

    @Override
    public List<Twin> stagingTwins() throws SQLException {
        return twins("\"sink\" = ? AND \"target_schema\" = ?", config.name(), WriteMark.OWN_SCHEMA);
    }

    @Override
    public Optional<Twin> twin(String id) throws SQLException {
        return twins("\"twin\" = ?", id).stream().findFirst();
    }

    @Override
    public void discard(Twin twin) throws SQLException {
        try {
            if (dialect.catalog().describe(twin.target()).isPresent()) {
                dialect.catalog().execute("DROP TABLE " + dialect.quote(twin.target()));
            }
        } catch (SQLException e) {
            throw Retries.mayPass(e) ? e : new ContestedException(twin.target() + " (" + e.getMessage() + ')', e);
        }
        sql.update(own.on(OwnTable.SINK_TABLE, "DELETE FROM %s WHERE \"twin\" = ?"), twin.id());
    }

    @Override
    public List<Twin> twinsIn(String topic) throws SQLException {
        return twins(
                "\"sink\" = ? AND \"twin\" IN (SELECT \"twin\" FROM " + nameOf(OwnTable.SINK_PROGRESS)
                        + " WHERE \"topic\" = ?)",
                config.name(),
                topic);
    }

    private List<Twin> twins(String condition, Object... values) throws SQLException {
        return sql.query(
                own.on(OwnTable.SINK_TABLE, "SELECT " + OwnSql.TWIN_COLUMNS + " FROM %s WHERE " + condition),
                OwnSql::twin,
                values);
    }

    @Override
    public Optional<Place> place(TopicPartition partition) throws SQLException {
        return sql
                .query(
                        own.on(OwnTable.SINK_OFFSET, "SELECT \"next_offset\", \"topic_id\" FROM %s" + PARTITION),
                        row -> new Place(row.getLong(1), row.getString(2)),
                        config.name(),
                        partition.topic(),
                        partition.partition())
                .stream()
                .findFirst();
    }

    @Override
    public void savePlaces(Map<TopicPartition, Place> places) throws SQLException {
        List<Object[]> updates = new ArrayList<>();
        places.forEach((partition, place) -> updates.add(
                new Object[] {place.next(), place.topicId(), config.name(), partition.topic(), partition.partition()}));
        int[] counts = sql.batch(
                own.on(OwnTable.SINK_OFFSET, "UPDATE %s SET \"next_offset\" = ?, \"topic_id\" = ?" + PARTITION),
                updates);
        own.insert(
                OwnTable.SINK_OFFSET,
                IntStream.range(0, counts.length)
                        .filter(i -> counts[i] == 0)
                        .mapToObj(updates::get)
                        .map(values -> new Object[] {values[2], values[3], values[4], values[0], values[1], 0L})
                        .toList());
    }

    @Override
    public int partitionCount(String topic) throws SQLException {
        String query = "SELECT MAX(\"topic_partitions\") FROM %s" + TOPIC;
        return sql.query(own.on(OwnTable.SINK_OFFSET, query), row -> row.getInt(1), config.name(), topic)
                .get(0);
    }

    @Override
    public boolean savePartitionCount(String topic, int count) throws SQLException {
        return sql.update(
                        own.on(OwnTable.SINK_OFFSET, "UPDATE %s SET \"topic_partitions\" = ?" + TOPIC),
                        (long) count,
                        config.name(),
                        topic)
                > 0;
    }

    @Override
    public void record(List<Conflict> conflicts) throws SQLException {
        own.insert(
                OwnTable.CONFLICT,
                conflicts.stream()
                        .map(conflict -> new Object[] {
                            System.currentTimeMillis(),
                            conflict.twin().source(),
                            conflict.twin().target().schema(),
                            conflict.twin().target().name(),
                            own.fitting(conflict.key()),
                            conflict.position().text(),
                            conflict.incomingVersion(),
                            conflict.localVersion(),
                            own.fitting(conflict.losingRow()),
                            conflict.outcome()
                        })
                        .toList());
    }

    @Override
    public void recordOnce(Conflict conflict) throws SQLException {
        String query =
                "SELECT 1 FROM %s WHERE \"source\" = ? AND \"target_table\" = ? AND \"change_position\" = ? AND \"outcome\" = ?";
        if (!sql.exists(
                own.on(OwnTable.CONFLICT, query),
                conflict.twin().source(),
                conflict.twin().target().name(),
                conflict.position().text(),
                conflict.outcome())) {
            record(List.of(conflict));
        }
    }

    @Override
    public String nameOf(OwnTable table) {
        return own.nameOf(table);
    }
}

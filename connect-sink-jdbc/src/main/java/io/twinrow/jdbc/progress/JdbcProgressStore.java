package io.twinrow.jdbc.progress;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.config.Choice;
import io.twinrow.common.position.Position;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.TableId;
import io.twinrow.common.task.Retries;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.config.TableOptions;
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
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Keeps progress in SQL that every dialect reads. Column names stand in double quotes here, and are requoted. */
public final class JdbcProgressStore implements ProgressStore {
    private static final Pattern NAME = Pattern.compile("\"(\\w+)\"");
    private static final String LANE = " WHERE \"twin\" = ? AND \"topic\" = ? AND \"kafka_partition\" = ?";
    private static final String PARTITION = " WHERE \"sink\" = ? AND \"topic\" = ? AND \"kafka_partition\" = ?";
    private static final String TWIN_COLUMNS =
            "\"source\", \"source_schema\", \"source_table\", \"source_member\", \"target_schema\", \"target_table\"";

    private final Sql sql;
    private final Dialect dialect;
    private final SinkConfig config;

    public JdbcProgressStore(Sql sql, Dialect dialect, SinkConfig config) {
        this.sql = sql;
        this.dialect = dialect;
        this.config = config;
    }

    @Override
    public void prepare() throws SQLException {
        try {
            List<String> versions = exists(OwnTable.SINK_FORMAT) ? versions() : List.of();
            if (versions.isEmpty()) {
                create();
            } else if (!versions.equals(List.of(Long.toString(OwnTable.VERSION)))) {
                throw new ReplicationException(
                        "Schema twinrow",
                        "its tables have format " + versions + ", which this release cannot read",
                        "upgrade this plugin");
            }
            sql.connection().commit();
        } catch (SQLException e) {
            if (Retries.mayPass(e) || RacingDdl.explains(e)) {
                throw Retries.mayPass(e) ? e : new ContestedException("the schema twinrow", e);
            }
            throw new ReplicationException(
                    "Schema twinrow",
                    "the sink cannot create or read its tables there: " + e.getMessage(),
                    "let " + SinkConfig.USER + " create that schema, or grant it all rights on it and its tables",
                    e);
        }
    }

    private void create() throws SQLException {
        for (OwnTable table : OwnTable.values()) {
            if (!exists(table)) {
                for (String ddl : dialect.catalog().create(table.definition(), TableOptions.defaults())) {
                    dialect.catalog().execute(ddl);
                }
            }
        }
        insert(OwnTable.SINK_FORMAT, List.<Object[]>of(new Object[] {OwnTable.VERSION}));
    }

    private boolean exists(OwnTable table) throws SQLException {
        return dialect.catalog().describe(table.definition().id()).isPresent();
    }

    private List<String> versions() throws SQLException {
        return sql.texts(on(OwnTable.SINK_FORMAT, "SELECT \"version\" FROM %s"));
    }

    @Override
    public @Nullable Mark mark(Twin twin, TopicPartition partition) throws SQLException {
        List<Mark> marks = sql.query(
                on(OwnTable.SINK_PROGRESS, "SELECT \"last_position\", \"kafka_offset\" FROM %s" + LANE),
                row -> new Mark(new Position(row.getString(1)), row.getLong(2)),
                twin.id(),
                partition.topic(),
                partition.partition());
        return marks.isEmpty() ? null : marks.get(0);
    }

    @Override
    public List<Position> positions(Twin twin) throws SQLException {
        return sql.query(
                on(OwnTable.SINK_PROGRESS, "SELECT \"last_position\" FROM %s WHERE \"twin\" = ?"),
                row -> new Position(row.getString(1)),
                twin.id());
    }

    /** The last position applied from each partition of each of a source's twins. It needs no {@link #prepare}. */
    public Map<Twin, List<Position>> marks(String source) throws SQLException {
        if (!exists(OwnTable.SINK_PROGRESS) || !exists(OwnTable.SINK_TABLE)) {
            return Map.of();
        }
        String query = on(OwnTable.SINK_TABLE, "SELECT " + TWIN_COLUMNS + ", \"last_position\" FROM %s t JOIN ")
                + on(OwnTable.SINK_PROGRESS, "%s p ON p.\"twin\" = t.\"twin\" WHERE \"source\" = ?");
        Map<Twin, List<Position>> marks = new HashMap<>();
        sql.query(query, row -> Map.entry(twin(row), new Position(row.getString(7))), source)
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
        insert(OwnTable.SINK_PROGRESS, inserts);
        int[] counts = sql.batch(
                on(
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
        String query =
                "SELECT \"twin\", \"ownership\", \"copy_position\", \"floor_position\", \"known_columns\" FROM %s WHERE \"twin\" IN ("
                        + String.join(", ", Collections.nCopies(byId.size(), "?")) + ") ORDER BY \"twin\" ";
        sql.query(
                        on(OwnTable.SINK_TABLE, query) + dialect.lockClause(exclusive),
                        row -> Map.entry(requireNonNull(byId.get(row.getString(1))), state(row)),
                        byId.keySet().toArray())
                .forEach(found -> states.put(found.getKey(), found.getValue()));
        List<Object[]> missing = new ArrayList<>();
        for (Twin twin : byId.values()) {
            if (states.putIfAbsent(twin, TwinState.NEW) == null) {
                TableId from = twin.sourceTable();
                missing.add(new Object[] {
                    twin.id(),
                    config.name(),
                    twin.source(),
                    from.schema(),
                    from.name(),
                    Objects.requireNonNullElse(from.member(), ""),
                    twin.target().schema(),
                    twin.target().name(),
                    Choice.text(TwinState.NEW.ownership()),
                    Position.START.text(),
                    Position.START.text(),
                    ""
                });
            }
        }
        insert(OwnTable.SINK_TABLE, missing);
        return states;
    }

    private static TwinState state(ResultSet row) throws SQLException {
        return new TwinState(
                TwinState.Ownership.valueOf(row.getString(2).toUpperCase(Locale.ROOT)),
                new Position(row.getString(3)),
                new Position(row.getString(4)),
                KnownColumns.parse(Objects.requireNonNullElse(row.getString(5), "")));
    }

    @Override
    public void save(Twin twin, TwinState state) throws SQLException {
        sql.update(
                on(
                        OwnTable.SINK_TABLE,
                        "UPDATE %s SET \"ownership\" = ?, \"copy_position\" = ?, \"floor_position\" = ?, \"known_columns\" = ? WHERE \"twin\" = ?"),
                Choice.text(state.ownership()),
                state.copy().text(),
                state.floor().text(),
                state.columns().text(),
                twin.id());
    }

    @Override
    public boolean knows(String source) throws SQLException {
        return !sql.texts(on(OwnTable.SINK_TABLE, "SELECT \"twin\" FROM %s WHERE \"source\" = ?"), source)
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
        return sql
                .query(
                        on(OwnTable.SINK_TABLE, "SELECT " + TWIN_COLUMNS + " FROM %s WHERE " + condition),
                        JdbcProgressStore::twin,
                        values)
                .stream()
                .filter(other -> !other.equals(twin))
                .toList();
    }

    private static Twin twin(ResultSet row) throws SQLException {
        String member = row.getString(4);
        return Twin.of(
                row.getString(1),
                new TableId(row.getString(2), row.getString(3), member == null || member.isEmpty() ? null : member),
                new TableId(row.getString(5), row.getString(6)));
    }

    @Override
    public OptionalLong offset(TopicPartition partition) throws SQLException {
        return sql
                .query(
                        on(OwnTable.SINK_OFFSET, "SELECT \"next_offset\" FROM %s" + PARTITION),
                        row -> row.getLong(1),
                        config.name(),
                        partition.topic(),
                        partition.partition())
                .stream()
                .mapToLong(Long::longValue)
                .findFirst();
    }

    @Override
    public void saveOffsets(Map<TopicPartition, Long> offsets) throws SQLException {
        List<Object[]> updates = new ArrayList<>();
        offsets.forEach((partition, next) ->
                updates.add(new Object[] {next, config.name(), partition.topic(), partition.partition()}));
        int[] counts = sql.batch(on(OwnTable.SINK_OFFSET, "UPDATE %s SET \"next_offset\" = ?" + PARTITION), updates);
        insert(
                OwnTable.SINK_OFFSET,
                IntStream.range(0, counts.length)
                        .filter(i -> counts[i] == 0)
                        .mapToObj(updates::get)
                        .map(values -> new Object[] {values[1], values[2], values[3], values[0]})
                        .toList());
    }

    @Override
    public void record(List<Conflict> conflicts) throws SQLException {
        insert(
                OwnTable.CONFLICT,
                conflicts.stream()
                        .map(conflict -> new Object[] {
                            System.currentTimeMillis(),
                            conflict.twin().source(),
                            conflict.twin().target().schema(),
                            conflict.twin().target().name(),
                            conflict.key(),
                            conflict.position().text(),
                            conflict.incomingVersion(),
                            conflict.localVersion(),
                            conflict.losingRow(),
                            conflict.outcome()
                        })
                        .toList());
    }

    @Override
    public String nameOf(OwnTable table) {
        return dialect.quote(table.definition().id());
    }

    private void insert(OwnTable table, List<Object[]> rows) throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        List<Column> columns = table.definition().columns();
        String statement = "INSERT INTO " + nameOf(table)
                + columns.stream().map(column -> dialect.quote(column.name())).collect(joining(", ", " (", ")"))
                + columns.stream().map(column -> "?").collect(joining(", ", " VALUES (", ")"));
        try {
            sql.batch(statement, rows);
        } catch (SQLException e) {
            throw RacingDdl.explains(e) ? new ContestedException(nameOf(table), e) : e;
        }
    }

    private String on(OwnTable table, String statement) {
        return NAME.matcher(statement)
                .replaceAll(name -> Matcher.quoteReplacement(dialect.quote(name.group(1))))
                .replace("%s", nameOf(table));
    }
}

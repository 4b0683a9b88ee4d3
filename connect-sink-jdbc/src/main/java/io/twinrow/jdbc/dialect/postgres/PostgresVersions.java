package io.twinrow.jdbc.dialect.postgres;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.change.Row;
import io.twinrow.common.rows.Results;
import io.twinrow.common.version.RowVersion;
import io.twinrow.common.version.VersionKey;
import io.twinrow.jdbc.conflict.Settlement.Stamp;
import io.twinrow.jdbc.dialect.Attempt;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.dialect.Versions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads and writes {@code twinrow.row_version} for one table. */
final class PostgresVersions implements Versions {
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    /** A transaction looks for a deadlock once it has waited this setting's time, and ends itself if it finds one. */
    private static final String WAIT_BRIEFLY = """
            SELECT set_config('lock_timeout', ceil(extract(epoch FROM current_setting('deadlock_timeout')::interval) * 100)::text, true)""";

    private static final String INSERT = """
            INSERT INTO twinrow.row_version SELECT %s, %s, %s::bigint, %s, %s::boolean FROM %s ON CONFLICT DO NOTHING""";

    /**
     * Any write since the judgement has a version after the one that was read, wherever that was kept. A plain join would
     * pair every stamp with every version while the statistics do not know the table's number.
     */
    private static final String UPDATE = """
            UPDATE twinrow.row_version v SET stamped_at = %3$s::bigint, site = %4$s, deleted = %5$s::boolean FROM %8$s,
                LATERAL (SELECT ctid FROM twinrow.row_version WHERE table_id = %1$s AND row_key = %2$s AND aside = 0 LIMIT 1) found
            WHERE v.ctid = found.ctid AND (stamped_at, site) <= (%6$s::bigint, %7$s)""";

    private static final String RESTAMP = """
             ON CONFLICT (table_id, row_key, aside) DO UPDATE
            SET stamped_at = excluded.stamped_at, site = excluded.site, deleted = excluded.deleted""";

    private static final String CEILING = "twinrow.version_ceiling";
    private static final String FLOOR = "twinrow.version_floor";

    private final Sql sql;
    private final Settings settings;
    private final RowShape shape;
    private final PostgresTable table;
    private final TrackedTable tracked;
    private final Pruning pruning;

    PostgresVersions(Sql sql, Settings settings, RowShape shape, PostgresTable table, TrackedTable tracked)
            throws SQLException {
        this.sql = sql;
        this.settings = settings;
        this.shape = shape;
        this.table = table;
        this.tracked = tracked;
        pruning = Pruning.of(sql, table, table.columnsOf(shape));
    }

    @Override
    public List<String> keyColumns() {
        return tracked.key();
    }

    @Override
    public boolean yielding(Attempt work) throws SQLException {
        return sql.attempt(() -> {
            try {
                sql.texts(WAIT_BRIEFLY);
                boolean kept = work.run();
                if (kept) {
                    settings.restore("lock_timeout");
                }
                return kept;
            } catch (SQLException e) {
                if (LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
                    return false;
                }
                throw e;
            }
        });
    }

    @Override
    public Map<String, Row> lock(Map<String, Row> imagesByKey) throws SQLException {
        List<Map.Entry<String, Row>> all = List.copyOf(imagesByKey.entrySet());
        Search search = Search.plan(table, shape, pruning, all.get(0).getValue().unsent());
        int[] values = IntStream.range(0, shape.columns().size()).toArray();
        Map<String, Row> found = new HashMap<>();
        for (List<Map.Entry<String, Row>> part : search.parts(all, Map.Entry::getValue)) {
            var staging = new Staging(sql.connection());
            String condition = search.condition(
                    staging, part.stream().map(Map.Entry::getValue).toList());
            String query = "SELECT " + PostgresColumn.texts(search.columns()) + ", s.i FROM " + staging.table()
                    + " JOIN " + table.own() + " t ON " + condition + " FOR NO KEY UPDATE OF t";
            found.putAll(sql
                    .query(
                            query,
                            row -> Map.entry(
                                    part.get(row.getInt(values.length + 1) - 1).getKey(),
                                    Results.row(row).project(values)),
                            staging.values())
                    .stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
        }
        return found;
    }

    @Override
    public Map<String, RowVersion> read(Collection<String> keys) throws SQLException {
        return newest(
                Stream.concat(keys.stream(), Stream.of(VersionKey.TRUNCATED, VersionKey.PURGED))
                        .toList(),
                "true");
    }

    /**
     * A stamp that the application sets aside does not touch the row that this updates. One made after the ceiling is
     * lifted is later than ours, so it is enough to look for those made before. The locks on the table's rows have
     * waited for them, except where a key has no row.
     */
    @Override
    public boolean write(List<Stamp> stamps, Set<String> held) throws SQLException {
        if (stamps.isEmpty()) {
            return true;
        }
        List<Stamp> replacing =
                stamps.stream().filter(stamp -> stamp.replaces() != null).toList();
        int written = replacing.isEmpty() ? 0 : store(replacing, true);
        if (written < stamps.size() && written + store(stamps, false) < stamps.size()) {
            return false;
        }
        lift(CEILING, Collections.max(stamps.stream().map(Stamp::version).toList()));
        if (stamps.stream().anyMatch(stamp -> stamp.deleted() && !held.contains(stamp.key()))) {
            sql.texts("SELECT twinrow.await_asides(?)", tracked.id());
        }
        Map<String, RowVersion> aside = newest(stamps.stream().map(Stamp::key).toList(), "aside <> 0");
        return stamps.stream()
                .noneMatch(stamp -> aside.getOrDefault(stamp.key(), RowVersion.UNTRACKED)
                        .isAfter(Objects.requireNonNullElse(stamp.replaces(), RowVersion.UNTRACKED)));
    }

    @Override
    public void truncate(RowVersion version) throws SQLException {
        lockTable();
        if (!version.isAfter(read(List.of()).getOrDefault(VersionKey.TRUNCATED, RowVersion.UNTRACKED))) {
            return;
        }
        int id = tracked.id();
        // The tombstones give these deletes their version, should a source forward them.
        sql.update(
                "WITH gone AS (" + deleteUnless("(v.stamped_at, v.site) >= (?, ?)") + " RETURNING " + rowKey()
                        + " AS key)"
                        + " INSERT INTO twinrow.row_version SELECT ?, key, ?, ?, true FROM gone"
                        + " UNION ALL SELECT ?, ?, ?, ?, false" + RESTAMP,
                version.micros(),
                version.site(),
                id,
                version.micros(),
                version.site(),
                id,
                VersionKey.TRUNCATED,
                version.micros(),
                version.site());
        lift(CEILING, version);
        lift(FLOOR, version);
    }

    @Override
    public void deleteUntracked() throws SQLException {
        lockTable();
        sql.update(deleteUnless("v.stamped_at > 0"));
    }

    private Map<String, RowVersion> newest(List<String> keys, String condition) throws SQLException {
        return sql
                .query(
                        "SELECT row_key, stamped_at, site FROM twinrow.row_version"
                                + " WHERE table_id = ? AND row_key = ANY (?::text[]) AND " + condition,
                        row -> Map.entry(row.getString(1), new RowVersion(row.getLong(2), row.getString(3))),
                        tracked.id(),
                        sql.connection().createArrayOf("text", keys.toArray()))
                .stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, Map.Entry::getValue, (one, other) -> one.isAfter(other) ? one : other));
    }

    /** Returns how many were written. */
    private int store(List<Stamp> stamps, boolean replacing) throws SQLException {
        var staging = new Staging(sql.connection());
        List<Object> parts = new ArrayList<>(List.of(tracked.id()));
        parts.add(staging.add(stamps, Stamp::key));
        parts.add(staging.add(stamps, stamp -> stamp.version().micros()));
        parts.add(staging.add(stamps, stamp -> stamp.version().site()));
        parts.add(staging.add(stamps, Stamp::deleted));
        if (replacing) {
            parts.add(staging.add(
                    stamps, stamp -> requireNonNull(stamp.replaces()).micros()));
            parts.add(staging.add(
                    stamps, stamp -> requireNonNull(stamp.replaces()).site()));
        }
        parts.add(staging.table());
        return sql.update((replacing ? UPDATE : INSERT).formatted(parts.toArray()), staging.values());
    }

    private void lift(String bound, RowVersion version) throws SQLException {
        sql.texts("SELECT twinrow.lift(?::regclass, ?)", bound, version.micros());
    }

    /** Readers go on. */
    private void lockTable() throws SQLException {
        sql.execute("LOCK " + table.own() + " IN EXCLUSIVE MODE");
    }

    private String deleteUnless(String versionCondition) {
        return "DELETE FROM " + table.own()
                + " t WHERE NOT EXISTS (SELECT FROM twinrow.row_version v WHERE v.table_id = " + tracked.id()
                + " AND v.row_key = " + rowKey() + " AND " + versionCondition + ')';
    }

    private String rowKey() {
        return VersionKey.sql(
                tracked.key().stream().map(name -> "t." + Quoting.name(name)).toList());
    }
}

package io.twinrow.postgres.drift;

import static java.util.stream.Collectors.joining;

import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Row;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Types;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.state.TableState;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads witnesses from a table for which no copy or change has supplied any, or which has gained a column. */
public final class Sampler {
    private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    /** A commit is streamed before queries see it, so rows that a running transaction may have changed are left out. */
    private static final String QUERY =
            "SELECT %s FROM %s WHERE age(xmax) > age(pg_snapshot_xmin(pg_current_snapshot())::xid) LIMIT 500";

    /** The table is locked, slow, closed to this role, or has just been altered. */
    private static final String NOT_NOW = "55P03|57014|42...";

    private final Session session;
    private final Types types;
    private final Map<TableId, Instant> due = new HashMap<>();

    public Sampler(Session session, Types types) {
        this.session = session;
        this.types = types;
    }

    /** Its shape has changed. */
    public void lookSoonAt(TableId table) {
        due.remove(table);
    }

    /** The state's shape must be the catalog's. */
    public void replenish(TableState state, Sample sample) throws SQLException {
        Instant now = Instant.now();
        if (now.isBefore(due.getOrDefault(state.id(), now))) {
            return;
        }
        due.put(state.id(), now.plus(INTERVAL));
        Layout layout = state.shape().layout(state.id(), types);
        List<Integer> coverage = Sample.coverage(layout);
        if (coverage.isEmpty()
                || (coverage.equals(sample.columns()) && !sample.witnesses().isEmpty())) {
            return;
        }
        try {
            List<Row> rows = read(state, layout, coverage);
            sample.forget();
            rows.forEach(row -> sample.saw(layout, Operation.READ, null, row));
        } catch (SQLException e) {
            if (!String.valueOf(e.getSQLState()).matches(NOT_NOW)) {
                throw e;
            }
            LOG.debug("{}: cannot be sampled now, and will be tried again: {}", state.id(), e.getMessage());
        }
    }

    private List<Row> read(TableState state, Layout layout, List<Integer> coverage) throws SQLException {
        String values = layout.columns().stream()
                .map(column -> coverage.contains(column.number())
                                || layout.key().columns().contains(column.name())
                        ? Fingerprint.textOf(column.name())
                        : "NULL")
                .collect(joining(", "));
        return session.inTransaction(() -> {
            session.execute("SET LOCAL lock_timeout = '10ms'; SET LOCAL statement_timeout = '1s'");
            return session.query(QUERY.formatted(values, state.shape().from(state.id())), Session::row);
        });
    }
}

package io.twinrow.postgres.capture;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.source.RecopyRequests;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Catalog;
import io.twinrow.postgres.catalog.CatalogTable;
import io.twinrow.postgres.catalog.Shape;
import io.twinrow.postgres.catalog.TablePlan;
import io.twinrow.postgres.drift.Drift;
import io.twinrow.postgres.drift.Sampler;
import io.twinrow.postgres.drift.Witnesses;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.state.Progress;
import io.twinrow.postgres.state.TableState;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds what the catalog shows of tables until the stream gets there.
 *
 * <p>Invariant: a table's state has its shape at or before the stream's position, and {@link #latest} has one at or
 * after it. A shape moves from here to there only once the stream has passed the moment when it was seen.
 */
final class Watch implements AutoCloseable {
    private final Session session;
    private final Catalog catalog;
    private final Progress progress;
    private final Drift drift;
    private final Widenings widenings;
    private final Map<TableId, Seen> ahead = new HashMap<>();
    private Consumer<@Nullable TableId> listener = table -> {};

    private record Seen(long lsn, Shape shape, boolean gone) {}

    Watch(
            PostgresSourceConfig config,
            Session session,
            Catalog catalog,
            Progress progress,
            Ledger ledger,
            Witnesses witnesses) {
        widenings = new Widenings(config, new Sampler(session, catalog.types()), witnesses, ledger);
        this.session = session;
        this.catalog = catalog;
        this.progress = progress;
        drift = new Drift(config, session, catalog.types());
    }

    Drift drift() {
        return drift;
    }

    /** The listener hears of a table whose shape has changed, or null when the set of tables or leaves has. */
    void listen(Consumer<@Nullable TableId> onChange) {
        listener = onChange;
    }

    Shape latest(TableState state) {
        Seen seen = ahead.get(state.id());
        return seen == null ? state.shape() : seen.shape();
    }

    /** Reads the table from the catalog now. */
    Shape look(TableState state) throws SQLException {
        for (CatalogTable table : catalog.tables(List.of(state.shape().oid()))) {
            if (table.id().equals(state.id())) {
                return observe(state, catalog.plan(table));
            }
        }
        return latest(state);
    }

    Shape observe(TableState state, TablePlan plan) throws SQLException {
        Shape known = latest(state);
        Shape now = drift.follow(known, plan);
        if (!now.equals(known)) {
            ahead.put(state.id(), new Seen(session.mark(), now, false));
            widenings.reshaped(state.id());
        }
        return now;
    }

    /** The task stops only once it has sent the table's last changes. */
    void gone(TableState state) throws SQLException {
        if (!isGone(state.id())) {
            ahead.put(state.id(), new Seen(session.mark(), latest(state), true));
        }
    }

    boolean isGone(TableId table) {
        Seen seen = ahead.get(table);
        return seen != null && seen.gone();
    }

    /** The table starts afresh, and changes may have passed unseen. */
    void admitted(TableId table) {
        widenings.forgetSample(table);
        forget(table);
    }

    void forget(TableId table) {
        ahead.remove(table);
        widenings.reshaped(table);
        listener.accept(table);
    }

    void tablesChanged() {
        listener.accept(null);
    }

    /** Call it between transactions. */
    void catchUp() throws SQLException {
        if (ahead.isEmpty()) {
            return;
        }
        for (TableId table : List.copyOf(ahead.keySet())) {
            Seen seen = Objects.requireNonNull(ahead.get(table));
            if (seen.lsn() > progress.lsn() || progress.isHeld(table)) {
                continue;
            }
            if (seen.gone()) {
                throw new ReplicationException(
                        table,
                        "it was dropped, renamed or made a partition; the target keeps its rows",
                        "take it off table.include.list or put it on table.exclude.list; or, once a table has that name again, "
                                + RecopyRequests.remedy(table));
            }
            TableState state = progress.tables().get(table);
            if (widenings.allow(state, seen.shape(), progress.lsn())) {
                progress.put(List.of(state.with(seen.shape())));
                forget(table);
            }
        }
    }

    /** Call it between transactions. */
    void replenishSamples() throws SQLException {
        for (TableState state : progress.tables().all()) {
            if (!ahead.containsKey(state.id()) && !progress.isHeld(state.id())) {
                widenings.replenishSample(state);
            }
        }
    }

    @Override
    public void close() {
        widenings.close();
    }
}

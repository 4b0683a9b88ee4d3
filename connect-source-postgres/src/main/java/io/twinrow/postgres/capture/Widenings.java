package io.twinrow.postgres.capture;

import io.twinrow.common.change.Operation;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Shape;
import io.twinrow.postgres.drift.Drift;
import io.twinrow.postgres.drift.Inquest;
import io.twinrow.postgres.drift.Inquest.Verdict;
import io.twinrow.postgres.drift.Sampler;
import io.twinrow.postgres.drift.Witnesses;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.state.TableState;
import io.twinrow.postgres.state.TableState.Phase;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a table take a wider shape once an {@link Inquest} has found that its values are as they were. */
final class Widenings implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Widenings.class);

    /** A column or the table has been renamed or dropped. The next look at the catalog starts another inquest. */
    private static final String ALTERED_AGAIN = "42703|42P01";

    private final PostgresSourceConfig config;
    private final Sampler sampler;
    private final Witnesses witnesses;
    private final Ledger ledger;
    private final boolean seesEveryChange;
    private final Map<TableId, Inquest> inquests = new HashMap<>();

    Widenings(PostgresSourceConfig config, Sampler sampler, Witnesses witnesses, Ledger ledger) {
        this.config = config;
        this.sampler = sampler;
        this.witnesses = witnesses;
        this.ledger = ledger;
        seesEveryChange = Stream.of(Operation.UPDATE, Operation.DELETE, Operation.TRUNCATE)
                .noneMatch(config.options()::skips);
    }

    /** For a stream at {@code lsn}, past the point where the table had the later shape. False means not yet. */
    boolean allow(TableState state, Shape later, long lsn) throws SQLException {
        Inquest inquest = inquests.get(state.id());
        if (inquest == null) {
            return !opensInquest(state, later);
        }
        Verdict verdict;
        try {
            verdict = inquest.verdictAt(lsn);
        } catch (SQLException e) {
            if (!String.valueOf(e.getSQLState()).matches(ALTERED_AGAIN)) {
                throw e;
            }
            return false;
        }
        if (verdict == Verdict.REWRITTEN) {
            ledger.record(List.of(state.in(Phase.REWRITTEN)));
            throw Drift.rewritten(state.id(), Drift.widenedByRewrite(state.shape(), later));
        }
        if (verdict == Verdict.PLAIN) {
            LOG.warn(
                    "{}: {} was widened, and a sample of rows kept their values."
                            + " If the ALTER had a USING clause that changed others, run ./twinrow recopy",
                    state.id(),
                    Drift.anyOf(Drift.widenedByRewrite(state.shape(), later)));
        }
        return verdict == Verdict.PLAIN;
    }

    /** Ends what was begun for the table's last shape. */
    void reshaped(TableId table) {
        Inquest inquest = inquests.remove(table);
        if (inquest != null) {
            inquest.close();
        }
        sampler.lookSoonAt(table);
    }

    void forgetSample(TableId table) {
        witnesses.of(table).forget();
    }

    void replenishSample(TableState state) throws SQLException {
        if (seesEveryChange && state.phase() == Phase.STREAMING) {
            sampler.replenish(state, witnesses.of(state.id()));
        }
    }

    @Override
    public void close() {
        inquests.values().forEach(Inquest::close);
    }

    private boolean opensInquest(TableState state, Shape later) {
        TableId table = state.id();
        List<Shape.Field> widened = Drift.widenedByRewrite(state.shape(), later);
        if (widened.isEmpty() || state.phase() != Phase.STREAMING) {
            return false;
        }
        if (seesEveryChange) {
            Inquest.open(config, table, later, widened, witnesses.of(table))
                    .ifPresent(inquest -> inquests.put(table, inquest));
        }
        if (!inquests.containsKey(table)) {
            LOG.warn(
                    "{}: {} was widened, and the source knows no row by which to check that its values were kept."
                            + " If the ALTER had a USING clause, run ./twinrow recopy",
                    table,
                    Drift.anyOf(widened));
        }
        return inquests.containsKey(table);
    }
}

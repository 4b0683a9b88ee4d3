package io.twinrow.postgres.drift;

import static java.util.stream.Collectors.joining;

import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Shape;
import io.twinrow.postgres.server.Errand;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds out whether an ALTER that rewrote a table changed its values. It looks for the table's witnesses beside the
 * stream. One that is absent, and that no change up to the end of the search explains, was changed by the ALTER.
 */
public final class Inquest implements AutoCloseable {
    private static final int FETCH_SIZE = 500;
    private static final int ROWS_PER_LOOK = 20_000;
    private static final String HOLDS_SOMEONE_UP =
            "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))";

    public enum Verdict {
        PENDING,
        PLAIN,
        REWRITTEN
    }

    /** The log up to {@code lsn} holds every change that the search saw. */
    private record Search(Set<Integer> absent, long lsn) {}

    private final Sample sample;
    private final Errand<Search> errand;

    private Inquest(Sample sample, Errand<Search> errand) {
        this.sample = sample;
        this.errand = errand;
    }

    /** Call it once the stream has passed the ALTER. Empty if no witness can speak of these columns. */
    public static Optional<Inquest> open(
            PostgresSourceConfig config, TableId table, Shape shape, List<Shape.Field> widened, Sample sample) {
        List<Integer> columns = sample.columns();
        Set<Integer> wanted = sample.summon();
        if (wanted.isEmpty()
                || widened.stream().map(Shape.Field::number).noneMatch(columns::contains)
                || !shape.captured().stream().map(Shape.Field::number).toList().containsAll(columns)) {
            return Optional.empty();
        }
        String query = columns.stream()
                .map(number ->
                        Fingerprint.textOf(shape.field(number).orElseThrow().name()))
                .collect(joining(", ", "SELECT ", " FROM " + shape.from(table)));
        return Optional.of(new Inquest(sample, Errand.start("twinrow-inquest-" + table, errand -> {
            Session session = errand.own(Session.open(config));
            session.waitWithoutLimit();
            Set<Integer> absent = new HashSet<>(wanted);
            boolean finished;
            do {
                finished = session.inTransaction(() -> search(session, query, columns.size(), absent));
            } while (!finished);
            return new Search(absent, absent.isEmpty() ? 0 : session.mark());
        })));
    }

    /** For a stream that has read all that committed before this position. */
    public Verdict verdictAt(long lsn) throws SQLException {
        return errand.await(0)
                .filter(search -> search.lsn() <= lsn)
                .map(search -> sample.stillExpects(search.absent()) ? Verdict.REWRITTEN : Verdict.PLAIN)
                .orElse(Verdict.PENDING);
    }

    @Override
    public void close() {
        errand.close();
    }

    /** Strikes off those that it finds. It gives up if its lock holds anyone up: writes would queue behind them. */
    private static boolean search(Session session, String query, int width, Set<Integer> absent) throws SQLException {
        int[] all = IntStream.range(0, width).toArray();
        try (Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(FETCH_SIZE);
            ResultSet rows = statement.executeQuery(query);
            for (long read = 0; !absent.isEmpty() && rows.next(); read++) {
                if (read % ROWS_PER_LOOK == 0 && session.test(HOLDS_SOMEONE_UP)) {
                    return false;
                }
                absent.remove(Fingerprint.of(Session.row(rows), all));
            }
        }
        return true;
    }
}

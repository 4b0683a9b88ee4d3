package io.twinrow.jdbc.selftest;

import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import io.twinrow.jdbc.rig.Intercept;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.core.BaseConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches connections, to say which statement a failure came from, and to cut them. It never sees a bound value. */
final class Trace {
    private static final Logger LOG = LoggerFactory.getLogger(Trace.class);
    private static final int MOST_STATEMENTS = 8;
    private static final int LONGEST_STATEMENT = 2000;

    /** SQL Server's driver makes the statement itself, on the bare connection. */
    private static final String BULK_COPY = "INSERT BULK, by the driver's bulk copy";

    private final Predicate<String> ofInterest;
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();
    private final Deque<Refusal> refusals = new ArrayDeque<>();
    private final Set<String> latest = new LinkedHashSet<>();
    private boolean lookedAt;
    private volatile @Nullable Statement running;

    private record Refusal(SQLException error, String statement) {
        /** The sink passes on some errors whole, and of others the first line. */
        boolean explains(Throwable failure) {
            String text = String.valueOf(error.getMessage()).lines().findFirst().orElse("");
            return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                    .anyMatch(cause -> cause.equals(error)
                            || (!text.isEmpty()
                                    && String.valueOf(cause.getMessage()).contains(text)));
        }
    }

    /** The predicate picks, of the sink's statements, those that can cause a wrong result. */
    Trace(Predicate<String> ofInterest) {
        this.ofInterest = ofInterest;
    }

    Connection ofSink(Connection connection) {
        return watch(connection, sql -> {
            if (sql.equals(BULK_COPY) || ofInterest.test(sql)) {
                if (lookedAt) {
                    latest.clear();
                    lookedAt = false;
                }
                latest.add(sql);
            }
        });
    }

    /** What the sink did before a check last looked at its tables was right, if the check goes on. */
    Connection ofChecks(Connection connection) {
        return watch(connection, sql -> lookedAt = true);
    }

    void forget() {
        refusals.clear();
        latest.clear();
    }

    List<String> blame(Throwable failure) {
        for (Refusal refusal : refusals) {
            if (refusal.explains(failure)) {
                return List.of(shortened(refusal.statement()));
            }
        }
        return latest.stream()
                .skip(Math.max(0, latest.size() - MOST_STATEMENTS))
                .map(Trace::shortened)
                .toList();
    }

    /** From any thread. */
    void cancelStatement() {
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            LOG.debug("The statement has ended", e);
        }
    }

    /** From any thread. */
    void cutConnections() {
        for (Connection connection : open) {
            try {
                connection.abort(Runnable::run);
            } catch (SQLException e) {
                LOG.debug("The connection was already broken", e);
            }
        }
    }

    private Connection watch(Connection real, Consumer<String> runs) {
        open.add(real);
        return Intercept.of(Connection.class, real, (method, arguments, call) -> {
            if (method.equals("close")) {
                open.remove(real);
            }
            String sql = method.matches("commit|rollback") ? method.toUpperCase(Locale.ROOT) : sqlIn(arguments, "");
            if (method.equals("unwrap") && SQLServerConnection.class.equals(arguments.get(0))) {
                runs.accept(BULK_COPY);
            }
            Object result = noting(sql, call);
            if (result instanceof Statement statement) {
                return watch(statement, sql, runs);
            }
            return result instanceof PGConnection postgres
                            && method.equals("unwrap")
                            && PGConnection.class.equals(arguments.get(0))
                    ? watchCopies(postgres, real.unwrap(BaseConnection.class), runs)
                    : result;
        });
    }

    private Statement watch(Statement real, String prepared, Consumer<String> runs) {
        Class<? extends Statement> type = real instanceof CallableStatement && !prepared.isEmpty()
                ? CallableStatement.class
                : prepared.isEmpty() ? Statement.class : PreparedStatement.class;
        return Intercept.of(type, real, (method, arguments, call) -> {
            if (!method.startsWith("execute")) {
                return noting(prepared, call);
            }
            String sql = sqlIn(arguments, prepared);
            runs.accept(sql);
            running = real;
            try {
                return noting(sql, call);
            } finally {
                running = null;
            }
        });
    }

    /** PostgreSQL's COPY goes past JDBC. */
    private PGConnection watchCopies(PGConnection real, BaseConnection base, Consumer<String> runs)
            throws SQLException {
        var copies = new CopyManager(base) {
            @Override
            public CopyIn copyIn(String sql) throws SQLException {
                runs.accept(sql);
                try {
                    return Intercept.of(
                            CopyIn.class, super.copyIn(sql), (method, arguments, call) -> noting(sql, call));
                } catch (SQLException e) {
                    refusals.push(new Refusal(e, sql));
                    throw e;
                }
            }
        };
        return Intercept.of(
                PGConnection.class,
                real,
                (method, arguments, call) -> method.equals("getCopyAPI") ? copies : call.proceed());
    }

    private @Nullable Object noting(String sql, Intercept.Call call) throws Throwable {
        try {
            return call.proceed();
        } catch (SQLException e) {
            if (!sql.isEmpty()) {
                refusals.push(new Refusal(e, sql));
            }
            throw e;
        }
    }

    private static String sqlIn(List<@Nullable Object> arguments, String otherwise) {
        return !arguments.isEmpty() && arguments.get(0) instanceof String sql ? sql : otherwise;
    }

    private static String shortened(String sql) {
        String line = sql.strip().replaceAll("\\s*\n\\s*", " ");
        return line.length() > LONGEST_STATEMENT ? line.substring(0, LONGEST_STATEMENT) + "..." : line;
    }
}

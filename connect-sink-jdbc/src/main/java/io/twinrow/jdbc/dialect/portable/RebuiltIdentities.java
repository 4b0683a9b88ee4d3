package io.twinrow.jdbc.dialect.portable;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.admin.Counter;
import io.twinrow.common.admin.Plan;
import io.twinrow.common.rows.Results;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.dialect.Handover;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.schema.TargetTable;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * For a database that fixes an identity's start with its table. The table is made anew from what SHOW TABLE prints.
 *
 * <p>Invariants: (1) the original is only ever renamed. (2) It is read after it has lost its name, so the copy misses no
 * write. (3) The copy exists for as long as no table has the name, and its start tells where the original is.
 */
public abstract class RebuiltIdentities implements Handover {
    private static final String COPY = "_twinrow_new";
    private static final String NAME = "(?:\"(?:[^\"]|\"\")+\"|[^\\s\".,(]+)";
    private static final Pattern HEAD =
            Pattern.compile("(?i)\\s*(CREATE\\s+(?:\\w+\\s+)?TABLE\\s+)" + NAME + "(?:\\." + NAME + ")?");

    /** A new owner changes the grants, so those take a round of their own. */
    private static final int ROUNDS = 2;

    protected final PortableDialect dialect;

    /** Without the dialect's own locks and replays, which are for the sink's writes. */
    protected final Sql sql;

    protected RebuiltIdentities(PortableDialect dialect) {
        this.dialect = dialect;
        sql = new Sql(dialect.sql().connection());
    }

    /** Those that take given values, in the order of their columns. Each stands at its start, as far as anyone can see. */
    protected abstract List<Counter> identities(TableId table) throws SQLException;

    /** Finds an identity's clause in a table's definition. */
    protected abstract Pattern clause();

    protected abstract String clause(Counter.State identity, BigInteger start);

    /** What a new table would lose. */
    protected abstract List<String> obstacles(TableId table, String definition) throws SQLException;

    /** The statements that give the copy what it still lacks of the table's owner, grants and comments. */
    protected abstract List<String> attachments(TableId table, TableId copy) throws SQLException;

    protected abstract String rename(TableId from, TableId to);

    /** Runs the work, which has several statements of DDL. If it fails, the table must be as before. */
    protected abstract void undoably(TableId table, Sql.Work<?> work) throws SQLException;

    @Override
    public final List<Counter> counters(Set<TableId> tables) throws SQLException {
        List<Counter> counters = new ArrayList<>();
        for (TableId table : tables) {
            counters.addAll(identities(table));
        }
        return counters;
    }

    @Override
    public final Optional<String> restart(Counter counter, BigInteger next) {
        return Optional.empty();
    }

    @Override
    public final void planMove(Plan plan, Counter counter, BigInteger next) throws SQLException {
        TableId table = counter.id();
        List<String> obstacles = new ArrayList<>(obstacles(table, definition(table)));
        if (definitionOfCopy(counter, next).isEmpty()) {
            obstacles.add("what SHOW TABLE prints has an unknown form");
        }
        if (exists(original(table, next))) {
            obstacles.add("the name " + original(table, next) + " is taken");
        }
        if (!obstacles.isEmpty()) {
            plan.leave(byHand(counter, next, obstacles));
            return;
        }
        plan.step(
                "Move " + counter + " to " + next + ", by making its table anew",
                () -> undoably(table, () -> rebuild(counter, next)));
        plan.note("The old " + table + " stays as " + original(table, next)
                + ". Drop it once you have checked the new one, and collect statistics on that.");
    }

    private String byHand(Counter counter, BigInteger next, List<String> obstacles) {
        TableId table = counter.id();
        var anew = new TableId(table.schema(), table.name() + "_new");
        return """
                Make %s give %s or more. That takes a new table, which Twinrow does not make, since %s.
                Remove the cause, or take these steps before the application writes. Then run this again.
                  1. SHOW TABLE %s;
                  2. Run what it prints, for the table %s, with %s on %s.
                  3. %s;
                  4. %s; %s;
                  5. Give the new table the old one's grants, and make again whatever refers to the old one.""".formatted(
                        counter,
                        next,
                        String.join(", and ", obstacles),
                        dialect.quote(table),
                        dialect.quote(anew),
                        clause(stateOf(counter), next),
                        dialect.quote(columnOf(counter)),
                        fill(anew, table),
                        rename(table, original(table, next)),
                        rename(anew, table));
    }

    private boolean rebuild(Counter counter, BigInteger next) throws SQLException {
        TableId table = counter.id();
        TableId copy = copy(table);
        TableId original = original(table, next);
        sql.execute(definitionOfCopy(counter, next).orElseThrow(() -> unlike("definition")));
        if (identities(copy).stream()
                .noneMatch(made -> columnOf(made).equals(columnOf(counter))
                        && stateOf(made).next().equals(next))) {
            throw unlike("identity");
        }
        for (int round = 0; round < ROUNDS; round++) {
            for (String statement : attachments(table, copy)) {
                sql.execute(statement);
            }
        }
        if (!attachments(table, copy).isEmpty()) {
            throw unlike("owner, grants or comments");
        }
        sql.execute(rename(table, original));
        sql.execute(fill(copy, original));
        if (!summary(copy, counter).equals(summary(original, counter))) {
            throw unlike("rows");
        }
        sql.execute(rename(copy, table));
        return true;
    }

    /** Plans to undo a rebuild that was cut short, where each statement of DDL commits. */
    protected final void planUndoing(Plan plan, TableId name) throws SQLException {
        TableId copy =
                dialect.catalog().describe(copy(name)).map(TargetTable::id).orElse(null);
        if (copy == null) {
            return;
        }
        // As the catalog spells it.
        var table =
                new TableId(copy.schema(), copy.name().substring(0, copy.name().length() - COPY.length()));
        for (Counter identity : identities(copy)) {
            TableId original = original(table, stateOf(identity).next());
            if (exists(original) && exists(table)) {
                plan.refuse(
                        table,
                        "it was made while an interrupted cutover had set its rows aside as " + original,
                        "drop it, or rename it if it has rows that you need, and run this again");
            } else if (exists(original)) {
                plan.step(
                        "Give " + original + " its name " + table + " back",
                        () -> sql.execute(rename(original, table)));
            } else if (!exists(table)) {
                plan.refuse(
                        table,
                        "it is missing, and " + copy + " may have the only copy of its rows",
                        "run " + rename(copy, table));
            }
            plan.step("Drop the unfinished " + copy, () -> sql.execute("DROP TABLE " + dialect.quote(copy)));
        }
    }

    protected final String definition(TableId table) throws SQLException {
        return String.join("", sql.texts("SHOW TABLE " + dialect.quote(table)));
    }

    private Optional<String> definitionOfCopy(Counter counter, BigInteger next) throws SQLException {
        String definition = definition(counter.id());
        Matcher head = HEAD.matcher(definition);
        if (!head.lookingAt()) {
            return Optional.empty();
        }
        Matcher clauses = clause().matcher(definition.substring(head.end()));
        List<Counter> identities = identities(counter.id());
        var text = new StringBuilder(head.group(1) + dialect.quote(copy(counter.id())));
        if (clauses.results().count() != identities.size()) {
            return Optional.empty();
        }
        clauses.reset();
        for (Counter identity : identities) {
            BigInteger start = identity.columns().equals(counter.columns())
                    ? next
                    : stateOf(identity).next();
            if (clauses.find()) {
                clauses.appendReplacement(text, clause(stateOf(identity), start));
            }
        }
        return Optional.of(clauses.appendTail(text).toString());
    }

    /** Shows a row that was dropped as a duplicate, and values that were replaced by new ones. */
    private List<?> summary(TableId table, Counter counter) throws SQLException {
        String column = dialect.quote(columnOf(counter));
        return sql.query(
                "SELECT COUNT(*), MIN(" + column + "), MAX(" + column + ") FROM " + dialect.quote(table), Results::row);
    }

    private String fill(TableId to, TableId from) {
        return "INSERT INTO " + dialect.quote(to) + " SELECT * FROM " + dialect.quote(from);
    }

    private boolean exists(TableId table) throws SQLException {
        return dialect.catalog().describe(table).isPresent();
    }

    private static TableId copy(TableId table) {
        return new TableId(table.schema(), table.name() + COPY);
    }

    private static TableId original(TableId table, BigInteger start) {
        return new TableId(
                table.schema(), table.name() + "_before_" + start.toString().replace("-", "minus_"));
    }

    private static String columnOf(Counter identity) {
        return identity.columns().get(0).column();
    }

    private static Counter.State stateOf(Counter identity) {
        return requireNonNull(identity.state());
    }

    private static SQLException unlike(String part) {
        return new SQLException("the new table did not get the " + part + " that it should have");
    }

    protected static Counter identity(TableId table, String column, Counter.State state) {
        return new Counter(table, false, List.of(new Counter.Use(table, column)), state, null);
    }
}

package io.twinrow.jdbc.contract;

import static java.util.stream.Collectors.joining;

import io.twinrow.common.position.Epoch.Cause;
import io.twinrow.common.table.Key;
import io.twinrow.jdbc.rig.Feed;
import io.twinrow.jdbc.rig.Rig;
import io.twinrow.jdbc.rig.TestDatabase;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.opentest4j.TestAbortedException;

/** What the sink promises on every database. A dialect's test extends this. */
public abstract class DialectSuite {
    protected abstract TestDatabase createDatabase();

    /** The database's limit, or that of what stands in for it. */
    protected abstract int mostColumns();

    /** With {@code -Dcheck=TEXT}, only those whose names hold that text. */
    static Stream<Case> cases() {
        return Case.all().stream().filter(check -> check.name().contains(System.getProperty("check", "")));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void keepsTheContract(Case check) {
        try {
            check.run(createDatabase());
        } catch (NotApplicableException | TestAbortedException e) {
            throw new TestAbortedException(e.getMessage());
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(check + ": " + e.getMessage(), e);
        }
    }

    /** An update's old and new values together are more than one row of any table could hold. */
    @ParameterizedTest
    @CsvSource({
        "true, integer, 10#, 1600",
        "false, integer, 10#, 1600",
        "true, bigint, 100000000000#, 700",
        "true, 'numeric(14,2)', 123456#.50, 450",
        "true, varchar(5), x#, 300",
        "false, varchar(5), x#, 300"
    })
    protected void aWideTableTakesEveryKindOfChangeAndARepeatedCopy(
            boolean keyed, String type, String value, int wanted) {
        int width = Math.min(wanted, mostColumns());
        String middle = IntStream.range(1, width - 1)
                .mapToObj(n -> value.replace("#", "" + n))
                .collect(joining("|", "|", "|"));
        try (Rig rig = new Rig(createDatabase(), 1).set("auto.create", "true")) {
            rig.topics.pack(keyed ? null : new Random(1));
            Feed t = rig.feed(
                    "t",
                    keyed ? Rig.ID : Key.WHOLE_ROW,
                    IntStream.range(0, width)
                            .mapToObj(n ->
                                    n == 0 ? "id integer not null" : "c" + n + ' ' + (n < width - 1 ? type : "integer"))
                            .toArray(String[]::new));
            t.copy(
                    Cause.FIRST_COPY,
                    IntStream.rangeClosed(1, 5).mapToObj(id -> id + middle + 0).toArray(String[]::new));
            rig.drain();

            t.update(1 + middle + 0, 1 + middle + 7).update(2 + middle + 0, 2 + middle + 8);
            t.update(3 + middle + 0, 6 + middle + 0)
                    .delete(4 + middle + 0)
                    .delete(5 + middle + 0)
                    .insert(7 + middle + 0);
            rig.expect("* FROM t", 1 + middle + 7, 2 + middle + 8, 6 + middle + 0, 7 + middle + 0);

            t.copy(Cause.RECOPY, 1 + middle + 7, 2 + middle + 9, 6 + middle + 9, 8 + middle + 0);
            rig.expect("* FROM t", 1 + middle + 7, 2 + middle + 9, 6 + middle + 9, 8 + middle + 0);
        }
    }
}

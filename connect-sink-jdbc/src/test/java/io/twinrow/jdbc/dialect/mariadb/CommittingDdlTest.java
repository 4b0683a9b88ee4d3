package io.twinrow.jdbc.dialect.mariadb;

import static io.twinrow.jdbc.rig.Feed.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.table.Column;
import io.twinrow.embedded.mariadb.EmbeddedMariaDb;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.dialect.Catalog;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.rig.Feed;
import io.twinrow.jdbc.rig.Intercept;
import io.twinrow.jdbc.rig.Rig;
import io.twinrow.jdbc.rig.Task;
import io.twinrow.jdbc.target.JdbcTarget;
import io.twinrow.jdbc.target.Target;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL commits, and so releases a task's locks. Other tasks and crashes must get nothing wrong in that gap. */
class CommittingDdlTest {
    private static final Column ID = column(1, "id integer not null");
    private static final Column[] SWAPPED = {ID, column(2, "b varchar(3)"), column(3, "a varchar(3)")};

    private final MariaDbDatabase db = MariaDbDatabase.create();

    @AutoClose
    private final Rig rig = new Rig(db, 2).set("auto.create", "true", "auto.evolve", "true", "max.retries", "50");

    private final Feed t = rig.feed("t", Rig.ID, "id integer not null", "a varchar(3)", "b varchar(3)");
    private int lastId = 100;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void namesAreSwappedOnceWhicheverSideOfTheDdlACrashFalls(boolean after) {
        t.insert("1|a|b", "2|a|b");
        rig.drain();
        t.alter(Rig.ID, SWAPPED).insert("3|x|y", "4|x|y");
        crashAt("ALTER", after, partition -> true);
        rig.restart().expect("id, b, a FROM t", "1|a|b", "2|a|b", "3|x|y", "4|x|y");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSlowerTaskWritesTheRightColumnsAfterAnotherCrashed(boolean after) {
        Task slow = slowTaskWithOldRowsWaiting();
        crashAt("ALTER", after, partition -> partition.partition() == 0);
        slow.drain();
        expectAllSwapped();
    }

    @Test
    void aSlowerTaskWaitsForARenameThatIsUnderWay() throws Exception {
        Task slow = slowTaskWithOldRowsWaiting();
        var meanwhile = new ArrayList<CompletableFuture<Void>>();
        try (Task fast = task(partition -> partition.partition() == 0, "ALTER", true, () -> {
            meanwhile.add(CompletableFuture.runAsync(slow::drain));
            while (!meanwhile.get(0).isDone()
                    && db.query("SELECT 1 FROM information_schema.processlist WHERE state = 'User lock'")
                            .isEmpty()) {
                Thread.onSpinWait();
            }
            assertThat(meanwhile.get(0)).isNotDone();
        })) {
            fast.drain();
        }
        meanwhile.get(0).get();
        expectAllSwapped();
    }

    @Test
    void aTruncateActedOnInTheGapIsNotForgotten() {
        t.insert("1|a|b", "2|a|b");
        Task other = rig.newTask(partition -> partition.partition() == 1);
        other.drain();
        rig.newTask(partition -> partition.partition() == 0).drain();
        t.truncate().insert("3|c|d", "4|c|d");
        t.alter(Rig.ID, ID, column(2, "a varchar(3)"), column(3, "b varchar(3)"), column(4, "n integer = 7"));
        sendTo(0, "|e|f|8");
        try (Task fast = task(partition -> partition.partition() == 0, "ALTER", true, other::drain)) {
            fast.drain();
        }
        rig.expect("a, n FROM t", "c|7", "c|7", "e|8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CREATE TABLE `twin`", "ALTER"})
    void aCrashAfterAnyOtherDdlIsPlannedAround(String statement) {
        t.insert("1|a|b");
        t.alter(Rig.ID, column(1, "id bigint not null"), column(2, "a text"), column(4, "b integer not null = 7"));
        t.insert("5000000000|long|8");
        crashAt(statement, true, partition -> true);
        rig.expect("id, a, b, b_dropped_3 FROM t", "1|a|7|b", "5000000000|long|8|NULL");
    }

    @Test
    void tasksThatStartTogetherCreateAndAlterOnce() {
        IntStream.range(0, 20).forEach(i -> t.insert(i + "|a|b"));
        t.alter(Rig.ID, SWAPPED);
        IntStream.range(20, 40).forEach(i -> t.insert(i + "|a|b"));
        IntStream.range(0, 2)
                .mapToObj(i -> rig.newTask(partition -> partition.partition() == i))
                .map(task -> CompletableFuture.runAsync(task::drain, work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);
        rig.expect("b, a, count(*) FROM t GROUP BY b, a", "a|b|40");
    }

    @Test
    void ddlGivesWayToAReaderAndIsRetried() throws SQLException {
        t.insert("1|a|b");
        rig.drain();
        t.alter(Rig.ID, SWAPPED).insert("2|x|y");
        try (Connection reader = EmbeddedMariaDb.shared().connect(db.schema())) {
            reader.setAutoCommit(false);
            new Sql(reader).exists("SELECT * FROM t");
            rig.task().poll(9);
            rig.task().poll(9);
            assertThat(db.query("SELECT id, a, b FROM t")).containsExactly("1|a|b");
        }
        rig.drainFor(Duration.ofSeconds(2));
        rig.expect("id, b, a FROM t", "1|a|b", "2|x|y");
    }

    /** Partition 1 still has a row in the old columns, and partition 0 one in the new. */
    private Task slowTaskWithOldRowsWaiting() {
        sendTo(1, "|a|b");
        Task slow = rig.newTask(partition -> partition.partition() == 1);
        slow.drain();
        sendTo(1, "|a|b");
        t.alter(Rig.ID, SWAPPED);
        sendTo(0, "|a|b");
        return slow;
    }

    private void expectAllSwapped() {
        rig.expect("b, a FROM t", "a|b", "a|b", "a|b");
    }

    /** Inserts a row whose key goes to this partition. */
    private void sendTo(int partition, String rest) {
        int id = IntStream.iterate(++lastId, next -> ++lastId)
                .filter(next -> Math.floorMod(("Struct{id=" + next + '}').hashCode(), 2) == partition)
                .findFirst()
                .orElseThrow();
        t.insert(id + rest);
    }

    @Test
    void aTransactionTooLargeToHoldStartsOverOnlyForDdl() {
        List<Feed> tables = IntStream.range(0, 5)
                .mapToObj(n -> rig.feed("t" + n, Rig.ID, "id integer not null")
                        .inSingleTopic()
                        .insert("1"))
                .toList();
        rig.drain();
        tables.forEach(table -> table.ending(false).insert("2"));
        tables.get(1)
                .alter(Rig.ID, ID, column(2, "added integer"))
                .inSingleTopic()
                .insert("3|4");
        rig.feed("new_one", Rig.ID, "id integer not null").inSingleTopic().insert("5");
        var starts = new AtomicInteger();
        var config = new SinkConfig(rig.restart().options());

        try (var task = new Task(rig.topics, partition -> true, config, 1, () -> {
            starts.incrementAndGet();
            return Intercept.of(Target.class, JdbcTarget.open(config), (method, arguments, call) -> {
                starts.addAndGet(method.equals("rollback") ? 1 : 0);
                return call.proceed();
            });
        })) {
            task.drain();
        }

        assertThat(starts)
                .as("the first try, and one for each of two tables' DDL")
                .hasValue(3);
        rig.expectNow("* FROM t1", "1|NULL", "2|NULL", "3|4");
        rig.expectNow("* FROM t4 UNION ALL SELECT * FROM new_one", "1", "2", "5");
    }

    @Test
    void norForEverWhereOnlyTheWayBackToALayoutNeedsDdl() {
        db.execute("CREATE TABLE u (id int PRIMARY KEY, v int NOT NULL)");
        Feed u = rig.holdingAtMost(1)
                .feed("u", Rig.ID, "id integer not null", "v integer")
                .inSingleTopic()
                .insert("1|1");
        rig.drain();

        u.ending(false).insert("2|2");
        u.alter(Rig.ID, ID, column(2, "v integer not null")).inSingleTopic().insert("3|3");
        u.alter(Rig.ID, ID, column(2, "v integer")).inSingleTopic().ending(true).insert("4|NULL");

        rig.expect("* FROM u", "1|1", "2|2", "3|3", "4|NULL");
    }

    private void crashAt(String statement, boolean after, Predicate<TopicPartition> owns) {
        try (Task doomed = task(owns, statement, after, () -> {
            throw new IllegalStateException("killed");
        })) {
            assertThatThrownBy(doomed::drain).hasMessage("killed");
        }
    }

    /** A task that does something once, just before or after the DDL that starts so. */
    private Task task(Predicate<TopicPartition> owns, String statement, boolean after, Runnable event) {
        var config = new SinkConfig(rig.options());
        var pending = new AtomicBoolean(true);
        return new Task(rig.topics, owns, config, 1 << 24, () -> {
            JdbcTarget real = JdbcTarget.open(config);
            Catalog catalog = Intercept.of(Catalog.class, real.catalog(), (method, arguments, call) -> {
                boolean now = method.equals("execute")
                        && ((String) arguments.get(0)).startsWith(statement)
                        && pending.getAndSet(false);
                if (now && !after) {
                    real.commit(); // As DDL does first.
                    event.run();
                }
                Object result = call.proceed();
                if (now && after) {
                    event.run();
                }
                return result;
            });
            return Intercept.of(
                    Target.class,
                    real,
                    (method, arguments, call) -> method.equals("catalog") ? catalog : call.proceed());
        });
    }
}

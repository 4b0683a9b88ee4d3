package io.twinrow.jdbc.dialect.portable;

import static io.twinrow.jdbc.rig.Feed.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.change.Row;
import io.twinrow.common.selftest.Findings;
import io.twinrow.common.selftest.Result;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.Key;
import io.twinrow.common.table.TableId;
import io.twinrow.common.value.ValueType;
import io.twinrow.jdbc.SinkCheck;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.contract.Case;
import io.twinrow.jdbc.dialect.Respelling;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.rig.Feed;
import io.twinrow.jdbc.rig.Rig;
import io.twinrow.jdbc.rig.Task;
import io.twinrow.jdbc.schema.TargetTable;
import io.twinrow.jdbc.selftest.Selftest;
import io.twinrow.jdbc.target.JdbcTarget;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the contract does not reach, on the stand-ins. */
class PortableTest {
    private static final String KEYLESS = "CREATE TABLE t (id integer, v varchar(20))";
    private static final Column ID = column(1, "id integer not null");

    private StandIn db;

    @AutoClose
    private Rig rig;

    private Rig on(Vendor server) {
        db = server.standIn();
        rig = new Rig(db, 1).set("on.missing.row", "fail");
        return rig;
    }

    @ParameterizedTest
    @EnumSource(names = {"REDSHIFT", "TERADATA"})
    void rowsThatArePutBackKeepTheTargetsOwnColumnsAndTheirBlanks(Vendor server) {
        on(server)
                .db
                .execute(
                        "CREATE TABLE t (id integer, v varchar(20), own integer)",
                        "INSERT INTO t VALUES (1, 'a', 7), (1, 'a', 7), (1, 'a ', 8), (2, 'b', 9), (NULL, NULL, 5), (NULL, NULL, 5)");
        rig.feed(Key.WHOLE_ROW).update("1|a", "2|b").update("2|b", "3|c").delete("NULL|NULL");
        rig.drain();
        assertThat(db.query("SELECT id, v FROM t")).containsExactlyInAnyOrder("1|a", "1|a ", "2|b", "3|c", "NULL|NULL");
        assertThat(db.query("SELECT own FROM t")).containsExactlyInAnyOrder("7", "7", "8", "9", "5");
        assertThat(db.sent).noneMatch(sql -> sql.startsWith("UPDATE \"public\""));
    }

    @Test
    void aConflictAndAHoldAreRecordedInRedshiftHoweverLongTheirTexts() {
        on(Vendor.REDSHIFT).set("on.table.fault", "hold", "on.conflict", "overwrite");
        String longest = "x".repeat(65_535);
        db.execute(
                "CREATE TABLE t (id integer NOT NULL PRIMARY KEY, v varchar(65535))",
                "INSERT INTO t VALUES (1, '" + longest + "')");
        rig.feed(Rig.ID).update("1|a", "1|b");
        rig.expectRows("1|b");
        rig.expect("length(losing_row) FROM twinrow.conflict", "16000");

        String[] columns = IntStream.range(0, 1200)
                .mapToObj(n -> "c".repeat(50) + n + " integer")
                .toArray(String[]::new);
        rig.feed("missing", Key.WHOLE_ROW, columns).insert("1" + "|1".repeat(1199));
        rig.expectHeld("missing", "auto.create");
    }

    @ParameterizedTest
    @EnumSource
    void randomChangesAmongEqualRowsEndExact(Vendor server) {
        on(server).set("auto.create", "true");
        var random = new Random(Long.getLong("twinrow.seed", 1));
        List<String> texts = List.of("a", "A", "a ", "NULL");
        Supplier<String> anyRow = () ->
                (random.nextInt(4) == 0 ? "NULL" : random.nextInt(3)) + "|" + texts.get(random.nextInt(texts.size()));
        Feed t = rig.feed(Key.WHOLE_ROW);
        List<String> source = new ArrayList<>();
        for (int i = 1; i <= 400; i++) {
            String old =
                    source.isEmpty() || random.nextInt(5) < 2 ? null : source.remove(random.nextInt(source.size()));
            String row = old != null && random.nextInt(3) == 0 ? null : anyRow.get();
            if (row == null) {
                t.delete(old);
            } else {
                source.add(row);
                t = old == null ? t.insert(row) : t.update(old, row);
            }
            if (i % 40 == 0) {
                rig.expectRows(source.toArray(String[]::new));
            }
        }
    }

    /** On all but Oracle, the failure takes the rows before it and their progress along. */
    @ParameterizedTest
    @EnumSource
    void rowsOnBothSidesOfARefusedOneCommitOnceWithTheirProgress(Vendor server) {
        on(server).set("errors.tolerance", "all", "errors.deadletterqueue.topic.name", "dead");
        db.execute("CREATE TABLE t (id integer, v varchar(20), CONSTRAINT small CHECK (id < 100))");
        rig.feed(Key.WHOLE_ROW).insert("1|a", "2|a", "3|a", "100|a", "4|a", "5|a", "101|a", "6|a");
        rig.drain();
        assertThat(rig.task().deadLetters).hasSize(2);
        rig.restart().expect("id FROM t", "1", "2", "3", "4", "5", "6");
        assertThat(rig.task().deadLetters).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "SQL_SERVER, S0001, 40613, failover",
        "SQL_SERVER, S0001, 3960, conflict",
        "ORACLE, 61000, 60, deadlock",
        "REDSHIFT, XX000, 0, ERROR: 1023",
        "TERADATA, HY000, 2631, deadlock"
    })
    void aVendorsPassingErrorIsRetried(Vendor server, String state, int code, String message) {
        on(server).set("max.retries", "0").db.execute(KEYLESS);
        Feed t = rig.feed(Key.WHOLE_ROW).insert("1|a");
        rig.drain();
        t.insert("2|b");
        db.plant("INSERT INTO", new SQLException(message, state, code));
        rig.expectStop("still failing after 0 retries", message);
        rig.expectRows("1|a", "2|b");
    }

    /** As compare and repair read: with auto-commit on, but for the scan. */
    @ParameterizedTest
    @EnumSource
    void aScanGivesEachCreatedTypeAsItsRespellingDoes(Vendor server) throws SQLException {
        String[] columns = {
            "a boolean",
            "b numeric",
            "c real",
            "d time without time zone",
            "e timestamp with time zone",
            "f uuid",
            "g text",
            "h character(3)",
            "i jsonb",
            "j date"
        };
        String[] values = {
            "t",
            "1.50",
            "0.1",
            "01:02:03.5",
            "2024-03-31 02:30:00.25+00",
            "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
            "x".repeat(5000),
            "a  ",
            "{}",
            "2024-02-29"
        };
        on(server).set("auto.create", "true");
        String row = String.join("|", values);
        Feed t = rig.feed("t", Key.WHOLE_ROW, columns).insert(row, row);
        rig.drain();
        t.delete(row);
        rig.drain();
        try (var target = JdbcTarget.open(new SinkConfig(rig.options()))) {
            target.sql().connection().setAutoCommit(true);
            target.dialect().serveCommand();
            TargetTable table =
                    target.catalog().describe(new TableId(db.schema(), "t")).orElseThrow();
            RowShape shape = RowShape.of(table, table.columns());
            List<Respelling> respellings = target.respellings(shape);
            for (int i = 0; i < values.length; i++) {
                values[i] = respellings.get(i).apply(List.of(values[i])).get(0);
            }
            target.sql().connection().setAutoCommit(false);
            List<Row> rows = new ArrayList<>();
            target.scan(shape, rows::add);
            assertThat(rows).containsExactly(Row.of(values));
            assertThat(target.dialect().evidence()).contains("No real server");
        }
        assertThat(values[4]).startsWith("2024-03-31 02:30:00.25");
        assertThat(SinkCheck.of(rig.options()).isClean()).isTrue();
    }

    @Test
    void oracleNeverTurnsAnEmptyStringIntoNull() {
        on(Vendor.ORACLE).set("auto.create", "true");
        Feed lobs = rig.feed("u", Key.WHOLE_ROW, "id integer", "v text").insert("1|", "1|NULL", "1|");
        rig.drain();
        lobs.delete("1|");
        rig.expect("LENGTH(v) FROM u", "0", "NULL");
        rig.feed(Key.WHOLE_ROW).insert("1|NULL", "1|");
        rig.expectStop("column V is empty", "CLOB");
    }

    @Test
    void oracleCommitsNothingThroughClosingAfterAFailedRollback() throws SQLException {
        on(Vendor.ORACLE).db.execute(KEYLESS);
        var config = new SinkConfig(rig.options());
        Connection real = JdbcTarget.connect(config);
        try (var target = JdbcTarget.open(config, StandIn.proxy(Connection.class, real, (method, arguments, call) -> {
            if (method.equals("rollback")) {
                throw new SQLException("no answer");
            }
            return call.run();
        }))) {
            target.sql().update("INSERT INTO t VALUES (1, 'a')");
        }
        assertThat(db.query("SELECT id FROM t")).isEmpty();
    }

    @Test
    void aSwapOfNamesThatStopsHalfwayWritesNothingUntilItIsFinished() {
        on(Vendor.ORACLE).set("auto.create", "true", "auto.evolve", "true");
        Feed t = rig.feed("t", Rig.ID, "id integer not null", "a varchar(3)", "b varchar(3)")
                .insert("1|a|b");
        rig.drain();
        t.alter(Rig.ID, ID, column(2, "b varchar(3)"), column(3, "a varchar(3)"))
                .insert("2|x|y");
        db.plant("RENAME COLUMN \"_TWINROW_RENAMING_1\"", new SQLException("lost", "08006"));
        rig.expectStop("stopped between the statements", "[ID, b, a]");
        db.execute("ALTER TABLE t RENAME COLUMN _twinrow_renaming_1 TO a");
        rig.expect("id, b, a FROM t", "1|a|b", "2|x|y");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            TERADATA; SET "note"
            TERADATA; ADD "note"
            TERADATA; VARCHAR(9)
            ORACLE;   VARCHAR2(9
            """)
    void whatFollowsARenameIsFinishedAfterAFailure(Vendor server, String statement) {
        on(server).set("auto.create", "true", "auto.evolve", "true");
        Feed t = rig.feed("t", Rig.ID, "id integer not null", "a varchar(3)", "c varchar(3)")
                .insert("1|a|c");
        rig.drain();
        var note = new Column("note", 4, ValueType.ofText("text"), "text", true, "old");
        t.alter(Rig.ID, ID, column(2, "b varchar(3)"), column(3, "c varchar(9)"), note)
                .insert("2|b|wider|new");
        db.plant(statement, new SQLException("lost", "08006"));

        rig.expect("id, b, c, LENGTH(note) FROM t", "1|a|c|3", "2|b|wider|3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ORACLE;     UPDATE nls_database_parameters SET "VALUE" = 'WE8MSWIN1252';  use a database in AL32UTF8
            ORACLE;     DROP SCHEMA twinrow;                                          create the user "TWINROW"
            ORACLE;     INSERT INTO all_triggers VALUES ('X', 'PUBLIC', 'T', 'ENABLED'); trigger X
            SQL_SERVER; INSERT INTO sys.indexes VALUES ('[dbo].[t]', 'x', 1);         IGNORE_DUP_KEY
            SQL_SERVER; INSERT INTO sys.triggers VALUES ('[dbo].[t]', 'x', 0);        target.triggers=fire
            TERADATA;   INSERT INTO dbc.planted_tables VALUES ('public', 't', 'N'); MULTISET
            TERADATA;   INSERT INTO dbc.planted_columns VALUES ('public', 't', 'id', 'GA'); GENERATED BY DEFAULT
            """)
    void whatWouldChangeRowsWithoutAWordIsRefused(Vendor server, String setUp, String message) {
        on(server).db.execute(KEYLESS);
        db.behindTheScenes(setUp);
        rig.feed(Key.WHOLE_ROW).insert("1|a");
        rig.expectStop(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            REDSHIFT; UNIQUE; avoid.pattern; company; PRIMARY KEY ("company", "id")) DISTSTYLE KEY DISTKEY ("id")
            REDSHIFT; NONE;   limit;         1;       "id" INTEGER) DISTSTYLE EVEN
            TERADATA; UNIQUE; limit;         1;       PRIMARY KEY ("company", "id")) PRIMARY INDEX ("company")
            TERADATA; UNIQUE; limit;         2;       PRIMARY KEY ("company", "id"))
            TERADATA; NONE;   columns;       id,company; NOT NULL) PRIMARY INDEX ("id", "company")
            TERADATA; NONE;   limit;         1;       NOT NULL) NO PRIMARY INDEX
            """)
    void aCreatedTableIsDistributedAsItsOptionsSay(
            Vendor server, Key.Kind kind, String option, String value, String end) {
        on(server).set("auto.create", "true", "distribution.key." + option, value);
        var key = new Key(kind, kind == Key.Kind.NONE ? List.of() : List.of("company", "id"));
        rig.feed("t", key, "company integer not null", "id integer not null").insert("1|2");
        rig.expect("* FROM t", "1|2");
        assertThat(db.sent)
                .filteredOn(sql -> sql.matches("CREATE .*TABLE \"public\".*"))
                .singleElement()
                .asString()
                .startsWith(server == Vendor.TERADATA ? "CREATE MULTISET" : "CREATE TABLE")
                .endsWith(end);
    }

    @Test
    void redshiftTakesOneDistributionColumn() {
        on(Vendor.REDSHIFT).set("distribution.key.columns", "id,v");
        assertThatThrownBy(SinkCheck.of(rig.options())::requireClean).hasMessageContaining("one column");
    }

    @Test
    void redshiftsUnenforcedKeysAreKeptByTheSink() {
        on(Vendor.REDSHIFT).db.execute(KEYLESS, "CREATE TABLE u (id varchar(9) PRIMARY KEY)");
        rig.feed(Key.WHOLE_ROW).insert("1|a");
        Task stale = rig.newTask(partition -> true);
        stale.poll(1);
        rig.drain();
        stale.drain();
        rig.expectRows("1|a");
        rig.feed("u", Rig.ID, "id varchar(9) not null").insert("a", "b", "b");
        rig.expect("id FROM u", "a", "b");
        try (var target = JdbcTarget.open(new SinkConfig(rig.options()))) {
            TargetTable u =
                    target.catalog().describe(new TableId("public", "u")).orElseThrow();
            assertThatThrownBy(() -> target.rows(RowShape.of(u, u.columns())).insert(List.of(Row.of("a"))))
                    .hasMessageContaining("share the key");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void aWiderSourceTypeWhoseCounterpartHasFewerPlacesRoundsNothing() {
        on(Vendor.SQL_SERVER).set("auto.create", "true", "auto.evolve", "true");
        Feed t =
                rig.feed("t", Rig.ID, "id integer not null", "v numeric(30,20)").insert("1|0.12345678901234567891");
        rig.drain();

        t.alter(Rig.ID, ID, column(2, "v numeric")).insert("2|0.5");

        rig.expectRows("1|0.12345678901234567891", "2|0.50000000000000000000");
    }

    @Test
    void sqlServerIsGivenAnIdentitysValues() {
        on(Vendor.SQL_SERVER).db.execute("CREATE TABLE t (id integer IDENTITY(1, 1) PRIMARY KEY, v varchar(20))");
        Feed t = rig.feed(Rig.ID).insert("7|a");
        rig.drain();
        t.update("7|a", "9|b");
        rig.expectRows("9|b");
        assertThat(db.sent)
                .containsSubsequence(
                        "SET IDENTITY_INSERT [dbo].[t] ON",
                        "INSERT INTO [dbo].[t] ([id], [v]) VALUES (?, ?)",
                        "SET IDENTITY_INSERT [dbo].[t] OFF");
    }

    @ParameterizedTest
    @EnumSource
    void aSelftestRunsAndLeavesNoTable(Vendor server) throws SQLException {
        List<Case> some = Case.all().stream()
                .filter(check -> check.name().matches(".*(identical rows|marks one live|second unique index).*"))
                .toList();
        Findings findings = new Selftest(on(server).options()).run(some, (check, finished, total) -> {});
        assertThat(findings.results())
                .noneMatch(result -> result.verdict() == Result.Verdict.FAIL)
                .anyMatch(result -> result.verdict() == Result.Verdict.PASS);
        try (Connection real = db.real(db.url())) {
            assertThat(
                            new Sql(real)
                                    .texts(
                                            "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE LOWER(TABLE_SCHEMA) = 'twinrow'"))
                    .isEmpty();
        }
    }
}

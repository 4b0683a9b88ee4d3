package io.twinrow.system.ibmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.simulated.ibmi.ScratchLibrary;
import io.twinrow.system.harness.Await;
import io.twinrow.system.harness.Cluster;
import io.twinrow.system.harness.Tool;
import io.twinrow.system.harness.Topics;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From an IBM i through the real worker into PostgreSQL. The connector's own tests cover the finer cases. */
class IbmiSourceTest {
    private static final String FORMAT = "R REC";
    private static final String NUMBER = "  NUM            5P 0";
    private static final String NAME = "  NAME           3A";
    private static final String ROWS = " VALUES (1, 'a'), (1, 'a'), (2, 'b'), (3, 'c')";
    private static final String WITH_RRN = "SELECT NUM, NAME, RRN(T) FROM $L.F T";

    @AutoClose
    final IbmiPipeline pipeline = new IbmiPipeline(newLibrary(), Cluster::worker);

    final ScratchLibrary library = pipeline.library;

    @ParameterizedTest
    @ValueSource(strings = {"envelope", "packed"})
    void everyKindOfKeyStaysExactThroughTransactionsReceiversAndTruncates(String format) {
        pipeline.set("record.format", format);
        List<String> files = List.of("SQLKEY", "DDSKEY", "NOKEY");
        library.sql("CREATE TABLE $L.SQLKEY (NUM DECIMAL(5) NOT NULL PRIMARY KEY, NAME CHAR(3))")
                .sql("INSERT INTO $L.SQLKEY VALUES (1, NULL), (2, 'b'), (3, 'c')")
                .physicalFile("DDSKEY", "", FORMAT, NUMBER, NAME, "K NUM")
                .physicalFile("NOKEY", "", FORMAT, NUMBER, NAME)
                .sql("INSERT INTO $L.DDSKEY" + ROWS, "INSERT INTO $L.NOKEY" + ROWS);
        pipeline.start().awaitExact(files.toArray(String[]::new));

        try (var work = library.transaction()) {
            for (String file : files) {
                work.sql("DELETE FROM $L." + file + " WHERE NUM > 0").rollback();
                work.sql(
                        "DELETE FROM $L." + file + " T WHERE RRN(T) = 1",
                        "SAVEPOINT A ON ROLLBACK RETAIN CURSORS",
                        "UPDATE $L." + file + " SET NAME = 'no'",
                        "ROLLBACK TO SAVEPOINT A",
                        "UPDATE $L." + file + " SET NUM = 9 WHERE NAME = 'c'");
                library.cl("CHGJRN JRN($L/QSQJRN) JRNRCV(*GEN)");
                work.commit();
                library.cl("CHGJRN JRN($L/QSQJRN) JRNRCV(*GEN) SEQOPT(*RESET)");
            }
            library.cl("RGZPFM FILE($L/NOKEY)");
            pipeline.awaitExact(files.toArray(String[]::new));

            work.sql("TRUNCATE TABLE $L.SQLKEY", "DELETE FROM $L.DDSKEY").commit();
        }
        library.cl("CLRPFM FILE($L/NOKEY)");
        files.forEach(file -> library.sql("INSERT INTO $L." + file + " VALUES (7, 'new')"));
        pipeline.awaitExact(files.toArray(String[]::new));
    }

    @Test
    void statusShowsAFileAndRecopyMendsIt() {
        library.physicalFile("F", "", FORMAT, NUMBER, NAME).sql("INSERT INTO $L.F" + ROWS);
        pipeline.start().awaitExact("F");
        String url = Cluster.worker().rest().url();
        String line = pipeline.source.name() + ' ' + library.name() + ".F streaming 4";
        Await.until(
                () -> line + " in:\n" + Tool.output("status", "--connect", url),
                () -> Tool.output("status", "--connect", url).contains(line));
        pipeline.target.execute("DELETE FROM \"F\" WHERE \"NUM\" = 1");

        Tool.run(0, "recopy", "--connect", url, pipeline.source.name(), "F");
        library.sql("INSERT INTO $L.F VALUES (1, 'a')");

        pipeline.awaitExact("F");
    }

    @Test
    void rrnKeySurvivesReuseAndBothKindsOfReorganize() {
        library.physicalFile("F", "REUSEDLT(*YES)", FORMAT, NUMBER, NAME)
                .cl("CHGJRNOBJ OBJ(($L/F *FILE)) ATR(*IMAGES) IMAGES(*AFTER)")
                .sql("INSERT INTO $L.F" + ROWS);
        assertThat(pipeline.source.validate().get("table.include.list"))
                .singleElement()
                .asString()
                .contains("IMAGES(*BOTH)");
        pipeline.set("message.key.columns", "$L.F:_RRN").start().awaitSame(WITH_RRN, "F");

        library.sql("DELETE FROM $L.F T WHERE RRN(T) IN (1, 3)", "INSERT INTO $L.F VALUES (4, 'd')")
                .sql("UPDATE $L.F T SET NUM = 5 WHERE RRN(T) = 2")
                .cl("RGZPFM FILE($L/F) ALWCANCEL(*YES)");
        pipeline.awaitSame(WITH_RRN, "F");

        library.sql("DELETE FROM $L.F T WHERE RRN(T) = 1").cl("RGZPFM FILE($L/F)");

        pipeline.awaitSame(WITH_RRN, "F");
    }

    @Test
    void minimizedUpdatesLeaveTheOtherColumnsAsTheyAre() {
        library.physicalFile("F", "", FORMAT, NUMBER, NAME)
                .cl("CHGJRN JRN($L/QSQJRN) JRNRCV(*GEN) MINENTDTA(*FLDBDY)")
                .sql("INSERT INTO $L.F" + ROWS);
        pipeline.set("message.key.columns", "$L.F:_RRN").start().awaitSame(WITH_RRN, "F");

        try (var work = library.transaction()) {
            work.sql(
                            "INSERT INTO $L.F VALUES (4, 'd')",
                            "UPDATE $L.F SET NAME = 'x' WHERE NUM > 2",
                            "UPDATE $L.F SET NUM = 7 WHERE NAME IN ('b', 'x')",
                            "UPDATE $L.F SET NUM = 1 WHERE NUM = 1",
                            "DELETE FROM $L.F T WHERE RRN(T) = 1")
                    .commit();
        }

        pipeline.awaitSame(WITH_RRN, "F");
    }

    @Test
    void eachMemberGetsItsOwnTopicAndTable() {
        library.physicalFile("F", "MBR(JAN)", FORMAT, NUMBER, NAME).cl("ADDPFM FILE($L/F) MBR(FEB)");
        library.physicalFile("NOMEMBER", "MBR(*NONE)", FORMAT, NUMBER);
        String january = library.member("F", "JAN");
        String february = library.member("F", "FEB");
        library.sql("INSERT INTO " + january + ROWS, "INSERT INTO " + february + " VALUES (1, 'a')");
        pipeline.sink.set("table.name.format", "public.${member}");
        pipeline.set("members", "all").start().awaitSame("SELECT * FROM " + february, "FEB");

        library.cl("CLRPFM FILE($L/F) MBR(FEB)", "ADDPFM FILE($L/F) MBR(MAR)");
        String march = library.member("F", "MAR");
        library.sql("INSERT INTO " + march + " VALUES (8, 'h')");
        pipeline.awaitSame("SELECT * FROM " + march, "MAR");
        pipeline.awaitSame("SELECT * FROM " + february, "FEB");
        pipeline.awaitSame("SELECT * FROM " + january, "JAN");
        Topics.Message last = new Topics(Cluster.broker())
                .await(pipeline.prefix + '.' + library.name() + ".F.JAN", 4)
                .get(3);
        assertThat(List.of(last.header("twinrow.member"), last.header("twinrow.rrn")))
                .containsExactly("JAN", "4");
    }

    @Test
    void membersAreNeverMixedInOneTable() {
        library.physicalFile("F", "MBR(JAN)", FORMAT, NUMBER, NAME).cl("ADDPFM FILE($L/F) MBR(FEB)");
        library.sql(
                "INSERT INTO " + library.member("F", "JAN") + ROWS, "INSERT INTO " + library.member("F", "FEB") + ROWS);

        pipeline.set("members", "all").start().sink.awaitLog("is held", "${member}");
    }

    @Test
    void valuesOfEveryTypeFindTheirRowAgain() {
        library.sql("""
                CREATE TABLE $L.T (N INT, S SMALLINT, B BIGINT, P DECIMAL(31, 4), Z NUMERIC(5, 2), F DOUBLE,
                  D DECFLOAT(34), C CHAR(4) CCSID 273, V VARCHAR(9) CCSID 1208, G VARGRAPHIC(9) CCSID 1200, DT DATE,
                  TS TIMESTAMP, NOTE CLOB(1000))""");
        String values = ", -1, 9007199254740993, 123456789012345678901234567.0001, -1.5, 0.1, 1.50, 'Ä', 'é ', '日本',"
                + " '0001-01-01', '2024-02-29 01:02:03.000004', 'left out')";
        library.sql("INSERT INTO $L.T VALUES (1" + values, "INSERT INTO $L.T (N) VALUES (2)");
        String query = "SELECT N, S, B, P, Z, F, D, C, V, G, DT, TS FROM $L.T";
        pipeline.set("column.exclude.list", "$L.T.NOTE").start().awaitSame(query, "T");

        library.sql(
                "INSERT INTO $L.T VALUES (3" + values, "UPDATE $L.T SET N = N + 10", "DELETE FROM $L.T WHERE N = 11");
        pipeline.awaitSame(query, "T");
    }

    @Test
    void logicalFileIsLeftOutAndAnAlteredFileHealsByItself() {
        library.sql("CREATE TABLE $L.T (NUM DECIMAL(5) NOT NULL, NAME CHAR(3))", "INSERT INTO $L.T" + ROWS)
                .physicalFile("F", "", FORMAT, NUMBER, NAME)
                .sql("INSERT INTO $L.F" + ROWS)
                .logicalFile(
                        "BIG",
                        "",
                        "R REC                       PFILE($L/F)",
                        "K NUM",
                        "S NUM                       COMP(GT 1)");
        pipeline.sink.set("auto.evolve", true);
        pipeline.start().awaitExact("T");
        pipeline.source.awaitLog("Logical files and views are not captured", library.name() + ".BIG");

        library.sql("ALTER TABLE $L.T ADD COLUMN MORE INT DEFAULT 4", "INSERT INTO $L.F VALUES (9, 'z')");
        pipeline.awaitExact("T", "F");
        library.sql("ALTER TABLE $L.T ADD COLUMN NOTE CHAR(1)", "UPDATE $L.T SET NOTE = 'x' WHERE NUM = 1");
        pipeline.source.awaitLog(".T: following its added columns");
        pipeline.awaitExact("T");
    }

    @Test
    void singleTopicCarriesCopiesAndTransactions() {
        library.physicalFile("A", "", FORMAT, NUMBER, NAME).physicalFile("B", "", FORMAT, NUMBER, NAME);
        library.sql("INSERT INTO $L.A" + ROWS, "INSERT INTO $L.B" + ROWS);
        pipeline.set("topic.layout", "single")
                .set("snapshot.fetch.size", "3")
                .start()
                .awaitExact("A", "B");
        pipeline.set("recopy.requests", "$L.B:1").source.restart();
        pipeline.source.awaitLog(".B: copying (recopy)");

        try (var work = library.transaction()) {
            work.sql("UPDATE $L.A SET NUM = NUM + 1", "UPDATE $L.B SET NUM = NUM - 1", "DELETE FROM $L.A WHERE NUM = 4")
                    .commit();
        }
        pipeline.awaitExact("A", "B");
    }

    /** {@link RealIbmiTest} runs these cases on a real system too. */
    ScratchLibrary newLibrary() {
        return ScratchLibrary.simulated("SHOP");
    }
}

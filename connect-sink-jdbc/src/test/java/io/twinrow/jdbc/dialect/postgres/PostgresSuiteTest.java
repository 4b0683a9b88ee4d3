package io.twinrow.jdbc.dialect.postgres;

import io.twinrow.embedded.Database;
import io.twinrow.jdbc.contract.DialectSuite;
import io.twinrow.jdbc.rig.ReusedPostgres;
import io.twinrow.jdbc.rig.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresSuiteTest extends DialectSuite {
    @AutoClose
    private static final ReusedPostgres DATABASE = new ReusedPostgres(Database::url);

    @Override
    protected int mostColumns() {
        return 1600;
    }

    @Override
    protected TestDatabase createDatabase() {
        return DATABASE.cleared();
    }

    @ParameterizedTest
    @CsvSource({"date, 2020-02-29", "timestamp with time zone, 2020-02-29 23:59:59.5+00"})
    void soDoesAWideTableOfTimes(String type, String value) {
        aWideTableTakesEveryKindOfChangeAndARepeatedCopy(true, type, value, 800);
    }
}

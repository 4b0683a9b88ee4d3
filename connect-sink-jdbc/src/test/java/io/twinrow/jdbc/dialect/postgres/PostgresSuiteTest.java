package io.twinrow.jdbc.dialect.postgres;

import io.twinrow.embedded.Database;
import io.twinrow.jdbc.contract.DialectSuite;
import io.twinrow.jdbc.rig.ReusedPostgres;
import io.twinrow.jdbc.rig.TestDatabase;
import org.junit.jupiter.api.AutoClose;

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
}

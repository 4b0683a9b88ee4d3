package io.twinrow.jdbc.dialect.mariadb;

import io.twinrow.jdbc.contract.DialectSuite;
import io.twinrow.jdbc.rig.TestDatabase;

class MariaDbSuiteTest extends DialectSuite {
    @Override
    protected int mostColumns() {
        return 1017;
    }

    @Override
    protected TestDatabase createDatabase() {
        return MariaDbDatabase.create();
    }
}

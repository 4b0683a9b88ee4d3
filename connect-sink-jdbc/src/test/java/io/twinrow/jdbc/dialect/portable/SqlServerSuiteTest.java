package io.twinrow.jdbc.dialect.portable;

import io.twinrow.jdbc.contract.DialectSuite;
import io.twinrow.jdbc.rig.TestDatabase;

class SqlServerSuiteTest extends DialectSuite {
    @Override
    protected int mostColumns() {
        return 1024;
    }

    @Override
    protected TestDatabase createDatabase() {
        return new SqlServerStandIn();
    }
}

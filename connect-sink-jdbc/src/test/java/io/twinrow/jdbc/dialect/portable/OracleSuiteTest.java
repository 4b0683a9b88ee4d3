package io.twinrow.jdbc.dialect.portable;

import io.twinrow.jdbc.contract.DialectSuite;
import io.twinrow.jdbc.rig.TestDatabase;

class OracleSuiteTest extends DialectSuite {
    @Override
    protected int mostColumns() {
        return 1000;
    }

    @Override
    protected TestDatabase createDatabase() {
        return new OracleStandIn();
    }
}

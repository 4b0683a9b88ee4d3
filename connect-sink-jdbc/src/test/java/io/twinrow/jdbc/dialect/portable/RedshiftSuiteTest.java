package io.twinrow.jdbc.dialect.portable;

import io.twinrow.jdbc.contract.DialectSuite;
import io.twinrow.jdbc.rig.TestDatabase;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class RedshiftSuiteTest extends DialectSuite {
    @Override
    protected int mostColumns() {
        return 1600;
    }

    @Override
    protected TestDatabase createDatabase() {
        return new RedshiftStandIn();
    }
}

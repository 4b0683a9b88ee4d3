package io.twinrow.jdbc.dialect.greenplum;

import io.twinrow.embedded.GreenplumDisguise;
import io.twinrow.jdbc.contract.DialectSuite;
import io.twinrow.jdbc.rig.GreenplumTraits;
import io.twinrow.jdbc.rig.ReusedPostgres;
import io.twinrow.jdbc.rig.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class GreenplumSuiteTest extends DialectSuite {
    @AutoClose
    private static final Disguised DATABASE = new Disguised();

    private static final class Disguised extends ReusedPostgres implements GreenplumTraits {
        Disguised() {
            super(GreenplumDisguise::putOn);
        }
    }

    @Override
    protected int mostColumns() {
        return 1600;
    }

    @Override
    protected TestDatabase createDatabase() {
        return DATABASE.cleared();
    }
}

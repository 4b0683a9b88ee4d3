package io.twinrow.jdbc.dialect.db2i;

import io.twinrow.jdbc.contract.DialectSuite;
import io.twinrow.jdbc.rig.TestDatabase;
import io.twinrow.simulated.ibmi.ScratchLibrary;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class Db2iSuiteTest extends DialectSuite {
    @AutoClose
    final Db2iDatabase database = new Db2iDatabase(newLibrary());

    @Override
    protected int mostColumns() {
        return 1000;
    }

    @Override
    protected TestDatabase createDatabase() {
        return database;
    }

    /** {@link RealIbmiTest} runs these cases on a real system too. */
    ScratchLibrary newLibrary() {
        return ScratchLibrary.simulated("SHOP");
    }
}

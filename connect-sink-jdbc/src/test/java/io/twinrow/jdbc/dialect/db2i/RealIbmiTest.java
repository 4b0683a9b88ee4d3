package io.twinrow.jdbc.dialect.db2i;

import io.twinrow.simulated.ibmi.ScratchLibrary;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The sink's contract suite and what is particular to Db2 for i, on a real IBM i, one at a time. */
@EnabledIfEnvironmentVariable(
        named = ScratchLibrary.URL_VARIABLE,
        matches = ".+",
        disabledReason = "TWINROW_IBMI_URL names no real IBM i")
@ResourceLock(ScratchLibrary.URL_VARIABLE)
class RealIbmiTest {
    @Nested
    class Suite extends Db2iSuiteTest {
        @Override
        ScratchLibrary newLibrary() {
            return ScratchLibrary.real();
        }
    }

    @Nested
    class Particulars extends Db2iTest {
        @Override
        ScratchLibrary newLibrary() {
            return ScratchLibrary.real();
        }
    }

    @Nested
    class Sharing extends Db2iSharingTest {
        @Override
        ScratchLibrary newLibrary() {
            return ScratchLibrary.real();
        }
    }
}

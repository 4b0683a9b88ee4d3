package io.twinrow.ibmi;

import io.twinrow.simulated.ibmi.ScratchLibrary;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The scenarios that need only SQL and CL, on a real IBM i, one at a time. */
@EnabledIfEnvironmentVariable(
        named = ScratchLibrary.URL_VARIABLE,
        matches = ".+",
        disabledReason = "TWINROW_IBMI_URL names no real IBM i")
@ResourceLock(ScratchLibrary.URL_VARIABLE)
class RealIbmiTest {
    @Nested
    class Keys extends KeysTest {
        @Override
        ScratchLibrary newLibrary() {
            return ScratchLibrary.real();
        }
    }

    @Nested
    class Objects extends ObjectsTest {
        @Override
        ScratchLibrary newLibrary() {
            return ScratchLibrary.real();
        }
    }

    @Nested
    class Transactions extends TransactionsTest {
        @Override
        ScratchLibrary newLibrary() {
            return ScratchLibrary.real();
        }
    }

    @Nested
    class Marks extends MarksTest {
        @Override
        ScratchLibrary newLibrary() {
            return ScratchLibrary.real();
        }
    }
}

package io.twinrow.system.ibmi;

import io.twinrow.simulated.ibmi.ScratchLibrary;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The pipelines that need only SQL and CL, on a real IBM i, one at a time. */
@EnabledIfEnvironmentVariable(
        named = ScratchLibrary.URL_VARIABLE,
        matches = ".+",
        disabledReason = "TWINROW_IBMI_URL names no real IBM i")
@ResourceLock(ScratchLibrary.URL_VARIABLE)
class RealIbmiTest {
    @Nested
    class Pipelines extends IbmiSourceTest {
        @Override
        ScratchLibrary newLibrary() {
            return ScratchLibrary.real();
        }
    }

    @Nested
    class TwoWay extends IbmiTwoWayTest {
        /** There is only one profile here, so a sink is known by its marks alone. */
        @Override
        String sinkUser(ScratchLibrary library) {
            return library.user();
        }

        @Override
        String signOfASink() {
            return "a Twinrow sink wrote";
        }

        @Override
        ScratchLibrary newLibrary() {
            return ScratchLibrary.real();
        }
    }
}

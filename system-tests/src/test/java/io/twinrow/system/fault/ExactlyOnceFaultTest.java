package io.twinrow.system.fault;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Every fault, in Connect's exactly-once source mode. */
@Tag("slow")
class ExactlyOnceFaultTest extends FaultSuite {
    @Override
    Site newSite() {
        return new Site(2, Map.of("exactly.once.source.support", "enabled"));
    }

    @Override
    Stream<Fault> faults() {
        return Stream.of(Fault.values());
    }
}

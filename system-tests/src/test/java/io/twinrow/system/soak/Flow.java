package io.twinrow.system.soak;

import io.twinrow.embedded.Database;
import io.twinrow.system.harness.Connector;

/** One direction of replication. The target is null where it is MariaDB. */
record Flow(Connector source, Connector sink, Database origin, Database target) {
    void post() {
        source.post();
        sink.post();
    }

    /** The source, set to the record format that it does not have now. */
    Connector inOtherFormat() {
        return source.set(
                "record.format", "packed".equals(source.config().get("record.format")) ? "envelope" : "packed");
    }

    void assertHealthy() {
        source.assertHealthy();
        sink.assertHealthy();
    }
}

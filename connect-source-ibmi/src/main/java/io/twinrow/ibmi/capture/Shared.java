package io.twinrow.ibmi.capture;

import io.twinrow.ibmi.catalog.CaptureRules;
import io.twinrow.ibmi.catalog.Database;

/** What the streams and copies of one connection share. */
record Shared(
        CaptureRules rules,
        Tables tables,
        Database database,
        Sender sender,
        Deliveries deliveries,
        Generations generations) {}

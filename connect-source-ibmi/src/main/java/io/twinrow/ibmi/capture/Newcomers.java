package io.twinrow.ibmi.capture;

import io.twinrow.ibmi.host.ObjectName;
import io.twinrow.ibmi.journal.JournalApi;
import io.twinrow.ibmi.journal.JournalPoint;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Guards members that are first met under {@code no_data}. Their entries are decoded from where the reader stands, but
 * with the layout that the catalog shows now, so no other layout may lie between the two.
 */
final class Newcomers {
    private Newcomers() {}

    /** Call before any of their entries is taken, and before an offset names them. */
    static void vet(Tables tables, JournalApi api, JournalPoint from) throws IOException {
        List<Table> newcomers = tables.takeNewcomers();
        if (newcomers.isEmpty()) {
            return;
        }
        var rebuilds = new Rebuilds();
        Set<ObjectName> altered = new HashSet<>();
        api.forEachFileEntry(from, entry -> {
            boolean rewritten = !rebuilds.take(entry).isEmpty() && !entry.emptiesFile();
            if (rewritten || (entry.code() == 'D' && FileEvent.of(entry) == FileEvent.REMOVED)) {
                altered.add(entry.file());
            }
        });
        newcomers.stream()
                .filter(table -> altered.contains(table.captured().file().name().system()))
                .forEach(tables::alteredAhead);
    }
}

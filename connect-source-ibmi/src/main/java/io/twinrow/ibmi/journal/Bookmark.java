package io.twinrow.ibmi.journal;

import io.twinrow.ibmi.host.ObjectName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Where reading resumes.
 *
 * @param replayFrom at or before the start of every commit cycle that is open at {@code done}
 * @param done the last entry whose effects have been sent
 */
public record Bookmark(JournalPoint replayFrom, JournalPoint done) {
    /**
     * Starts at the journal's end.
     *
     * <p>A cycle that is open at that end either was open when the receivers were asked for pending work, and the scan
     * finds its start, or began after the earlier end, which is taken first.
     */
    public static Bookmark atEnd(JournalApi api) throws IOException {
        Receiver earlier = api.attached();
        List<Receiver> chain = sinceLastReset(api, earlier.name());
        long link = chain.size() - 1L;
        List<JournalPoint> starts = scanPendingWork(api, chain);
        starts.add(JournalPoint.in(link, earlier, earlier.last()));
        Receiver end = api.receiver(earlier.name());
        for (; end.next() != null; link++) {
            end = api.receiver(end.next());
        }
        return new Bookmark(Collections.min(starts), JournalPoint.in(link, end, end.last()));
    }

    /** Oldest first. No cycle spans a reset of the sequence numbers. */
    private static List<Receiver> sinceLastReset(JournalApi api, ObjectName newest) throws IOException {
        List<Receiver> chain = new ArrayList<>(List.of(api.receiver(newest)));
        while (true) {
            Receiver oldest = chain.get(0);
            Optional<Receiver> previous = oldest.previous() == null ? Optional.empty() : api.find(oldest.previous());
            if (previous.isEmpty() || Long.compareUnsigned(previous.get().first(), oldest.first()) >= 0) {
                return chain;
            }
            chain.add(0, previous.get());
        }
    }

    /** The starts of open cycles, and the last control entry seen: a later start may still lie in the cache. */
    private static List<JournalPoint> scanPendingWork(JournalApi api, List<Receiver> chain) throws IOException {
        Map<Long, JournalPoint> open = new HashMap<>();
        JournalPoint seen = null;
        for (int link = 0; link < chain.size(); link++) {
            Receiver receiver = chain.get(link);
            boolean matters = receiver.pending() || !open.isEmpty();
            for (var next = OptionalLong.of(receiver.first()); matters && next.isPresent(); ) {
                seen = JournalPoint.in(link, receiver, next.getAsLong());
                EntryBuffer buffer = api.entries(seen, "C", JournalApi.SCAN_BUFFER);
                for (Entry entry : buffer.entries()) {
                    seen = seen.at(entry.sequence());
                    switch (entry.kind()) {
                        case "C SC" -> open.put(entry.cycle(), seen);
                        case "C CM", "C RB" -> open.remove(entry.cycle());
                        default -> {}
                    }
                }
                next = buffer.next();
            }
        }
        List<JournalPoint> starts = new ArrayList<>(open.values());
        if (seen != null) {
            starts.add(seen);
        }
        return starts;
    }
}

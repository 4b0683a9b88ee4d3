package io.twinrow.ibmi.capture;

import io.twinrow.ibmi.catalog.CapturedFile;
import io.twinrow.ibmi.catalog.CapturedMember;
import io.twinrow.ibmi.catalog.Inventory;
import io.twinrow.ibmi.host.ApiJob;
import io.twinrow.ibmi.host.Host;
import io.twinrow.ibmi.host.ObjectName;
import io.twinrow.ibmi.journal.Bookmark;
import io.twinrow.ibmi.journal.JournalApi;
import io.twinrow.ibmi.journal.JournalReader;
import io.twinrow.ibmi.progress.JournalProgress;
import io.twinrow.ibmi.progress.Progress;
import java.io.IOException;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The work on one set of connections. After a lost connection a new one starts from the last {@link #progress}. */
final class Session implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private final ApiJob job;
    private final Shared shared;
    private final PlainCopier plainCopier;
    private final List<JournalStream> streams = new ArrayList<>();
    private int turn;

    Session(ApiJob job, Shared shared) {
        this.job = job;
        this.shared = shared;
        plainCopier = new PlainCopier(shared);
    }

    /** Finds what to capture, and where each journal and member resumes. */
    void resume(Host host, Inventory inventory, List<JournalProgress> stored) throws IOException, SQLException {
        Tables tables = shared.tables();
        tables.resume(inventory);
        // All copies of a start share a generation, so one stored offset releases them together.
        long[] generation = {0};
        LongSupplier fresh = () -> {
            if (generation[0] == 0) {
                generation[0] = shared.generations().next();
            }
            return generation[0];
        };
        Map<ObjectName, List<CapturedMember>> byJournal = new LinkedHashMap<>();
        for (CapturedMember member : inventory.members()) {
            if (member.journal() != null && tables.isActive(member)) {
                byJournal
                        .computeIfAbsent(member.journal(), j -> new ArrayList<>())
                        .add(member);
            } else {
                tables.add(member, 0, fresh);
            }
        }
        for (CapturedFile file : inventory.files()) {
            if (file.description().journal() != null && shared.rules().streams()) {
                byJournal.putIfAbsent(file.description().journal(), List.of());
            }
        }
        ZoneId zone = job.zone();
        for (var members : byJournal.entrySet()) {
            ObjectName journal = members.getKey();
            var api = new JournalApi(job, journal);
            Optional<JournalProgress> place = members.getValue().stream()
                    .filter(tables::needsStoredPlace)
                    .findFirst()
                    .map(member -> placeIn(stored, journal)
                            .orElseThrow(
                                    () -> Tables.needsRecopy(member.id(), "the offset holds no place in its journal")))
                    .or(() -> placeIn(stored, journal)
                            .filter(unused -> members.getValue().stream().anyMatch(tables::wantsStoredPlace)));
            JournalProgress start = place.isPresent()
                    ? place.get()
                    : new JournalProgress(journal, fresh.getAsLong(), Bookmark.atEnd(api));
            members.getValue().forEach(member -> tables.add(member, start.generation(), fresh));
            if (place.isEmpty()) {
                requireUnchanged(inventory, start);
            }
            Newcomers.vet(tables, api, start.bookmark().replayFrom());
            LOG.info("Reading journal {} after {}", journal, start.bookmark().done());
            var reader = new JournalReader(
                    host.openApiJob(), journal, start.bookmark().replayFrom());
            streams.add(new JournalStream(shared, start, api, reader, zone));
        }
    }

    private static Optional<JournalProgress> placeIn(List<JournalProgress> stored, ObjectName journal) {
        return stored.stream()
                .filter(progress -> progress.journal().equals(journal))
                .findFirst();
    }

    /** A file may have changed after it was described, yet before the place where its journal is first read. */
    private void requireUnchanged(Inventory inventory, JournalProgress start) throws SQLException {
        for (CapturedFile file : inventory.files()) {
            if (start.journal().equals(file.description().journal())) {
                shared.tables().refresh(file.description().name().system(), start);
            }
        }
    }

    /** Does some work, and says whether there was any. The outbox must have room. */
    boolean step() throws IOException, SQLException, InterruptedException {
        if (shared.deliveries().isUnderWay()) {
            shared.deliveries().resume();
            return true;
        }
        for (int i = 0; i <= streams.size(); i++) {
            turn = (turn + 1) % (streams.size() + 1);
            if (turn == streams.size() ? plainCopier.step() : streams.get(turn).step()) {
                return true;
            }
        }
        return false;
    }

    /** Whether all that has been read has also been sent, so that {@link #progress} is true. */
    boolean isBetweenTransactions() {
        return !shared.deliveries().isUnderWay();
    }

    Progress progress() {
        Tables tables = shared.tables();
        return new Progress(
                shared.generations().highest(),
                streams.stream().map(JournalStream::progress).toList(),
                tables.progress(),
                streams.stream().mapToLong(JournalStream::readUpToMs).min().orElse(0),
                tables.warnings());
    }

    @Override
    public void close() {
        streams.forEach(JournalStream::close);
        shared.deliveries().close();
        job.close();
        try {
            shared.database().close();
        } catch (SQLException e) {
            LOG.debug("The database connection was already lost", e);
        }
    }
}

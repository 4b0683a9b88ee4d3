package io.twinrow.ibmi.capture;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.config.Choice;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.Position;
import io.twinrow.common.record.HeaderNames;
import io.twinrow.common.source.Emitter.Transaction;
import io.twinrow.common.source.OnReplicatedChange;
import io.twinrow.common.source.RecopyRequests;
import io.twinrow.common.source.SourceMetrics;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.Layout;
import io.twinrow.ibmi.catalog.CaptureRules;
import io.twinrow.ibmi.catalog.CapturedMember;
import io.twinrow.ibmi.catalog.Inventory;
import io.twinrow.ibmi.cycle.RowChange;
import io.twinrow.ibmi.image.Image;
import io.twinrow.ibmi.journal.JournalPoint;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which of a member's changes and copied rows are sent, and under which position and epoch. */
final class Sender {
    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);
    private static final String NO_USER = "*OMITTED";

    /**
     * Where and when a transaction committed.
     *
     * @param base the sequence number from which its changes are counted. Counting by it ignores every filter
     * @param origin what a sink's mark in it says, if it has one
     * @param moves its changes of unique keys so far
     */
    record Commit(
            JournalPoint point,
            long base,
            long timeMs,
            @Nullable String origin,
            KeyMoves moves) {
        Commit(JournalPoint point, long base, long timeMs, @Nullable String origin) {
            this(point, base, timeMs, origin, new KeyMoves());
        }
    }

    private final CaptureRules rules;
    private final SourceOptions options;
    private final SourceId source;
    private final SourceMetrics metrics;

    Sender(CaptureRules rules, SourceId source, SourceMetrics metrics) {
        this.rules = rules;
        this.source = source;
        this.metrics = metrics;
        options = rules.options();
    }

    void change(Table table, RowChange change, Commit commit, Transaction out) {
        Operation operation = change.operation();
        boolean truncate = operation == Operation.TRUNCATE;
        boolean followed = truncate ? table.listens() : table.follows(change.rrn());
        boolean mayRemove = table.isRetrying() && operation != Operation.CREATE;
        if (!(followed || mayRemove)
                || options.skips(operation)
                || !isToBeSent(table, change.user(), commit.origin())) {
            return;
        }
        Position position = table.commitAt(commit.point()).changed(2 * (change.sequence() - commit.base()));
        if (truncate) {
            table.truncatedAt(position);
        }
        Layout layout = table.captured().layout();
        Row before = truncate || operation == Operation.CREATE ? null : before(table, change);
        Row after = truncate || operation == Operation.DELETE ? null : decode(table, change.after(), change.rrn());
        long rrn = truncate ? 0 : change.rrn();
        String origin = Objects.requireNonNullElse(commit.origin(), source.name());
        boolean leavesKey = before != null && followKey(table, before, after, rrn, commit.moves());
        if (followed) {
            table.sentEpoch();
            out.add(new Change(
                    layout,
                    operation,
                    before,
                    after,
                    provenance(table, origin, position, table.epoch(), commit.timeMs(), rrn)));
        } else if (leavesKey) {
            Provenance provenance = provenance(table, origin, position, Epoch.INTERRUPTED, commit.timeMs(), rrn);
            out.addEvenIfSkipped(new Change(layout, Operation.DELETE, before, null, provenance));
        }
    }

    /** Opens a copy that includes the effects of every journal entry up to a point. */
    void beginCopy(Table table, @Nullable JournalPoint after, Transaction out) {
        if (!rules.copies()) {
            table.resumeWithoutCopy();
            return;
        }
        table.beginCopy(after);
        LOG.info("{}: copying ({})", table.id(), Choice.text(table.cause()));
        if (options.announcesCopy(table.cause(), false)) {
            announce(table, table.epoch().position(), out);
        }
    }

    void copied(Table table, long rrn, Row row, @Nullable JournalPoint after, Transaction out) {
        Position position = table.copyAfter(after).copied(table.nextCopiedRow());
        Provenance provenance =
                provenance(table, source.name(), position, table.epoch(), System.currentTimeMillis(), rrn);
        table.sentEpoch();
        out.add(new Change(table.captured().layout(), Operation.READ, null, row, provenance));
    }

    void endCopy(Table table, @Nullable JournalPoint after, Transaction out) {
        if (!table.isEpochSent() && options.announcesCopy(table.cause(), true)) {
            announce(table, table.copyAfter(after).copied(0), out);
        }
        table.endCopy(rules.streams());
        LOG.info("{}: copied {} rows", table.id(), table.progress().rowsCopied());
    }

    private void announce(Table table, Position position, Transaction out) {
        Provenance provenance =
                provenance(table, source.name(), position, table.epoch(), System.currentTimeMillis(), 0);
        table.sentEpoch();
        out.addEvenIfSkipped(new Change(table.captured().layout(), Operation.TRUNCATE, null, null, provenance));
    }

    /** A change is a sink's if its commit cycle has a mark, or if the replication user made it. */
    private boolean isToBeSent(Table table, String user, @Nullable String origin) {
        OnReplicatedChange rule = options.onReplicatedChange();
        if (origin == null && rule != OnReplicatedChange.FORWARD && (user.equals(NO_USER) || user.isEmpty())) {
            throw Inventory.omitsUser(requireNonNull(table.captured().journal()))
                    .toException();
        }
        boolean replicationUser = user.equals(rules.replicationUser());
        if (origin == null && !replicationUser) {
            return true;
        }
        String reserved = "No application may use that profile: if one does, set replication.user to a profile that"
                + " only the sink uses";
        if (rule == OnReplicatedChange.FAIL && replicationUser) {
            throw new ReplicationException(
                    table.id(),
                    "the profile " + user + " changed it. That is the replication user, whose changes count as a"
                            + " Twinrow sink's, and sending them on could echo",
                    "set on.replicated.change=skip for two-way replication, or forward for a chain. " + reserved);
        }
        if (origin == null && rule == OnReplicatedChange.FORWARD) {
            throw new ReplicationException(
                    table.id(),
                    "the replication user " + user + " changed it, but no sink's mark says where that change was first"
                            + " made, so forwarding it could start a loop",
                    RecopyRequests.remedy(table.id()) + ". " + reserved + ". If a trigger wrote it for a sink, journal"
                            + " it to the same journal as the sink's table");
        }
        boolean sent = origin != null && rule.sends(table.id(), origin, source.name());
        if (!sent) {
            metrics.skippedReplicatedChange();
        }
        return sent;
    }

    private static Row before(Table table, RowChange change) {
        CapturedMember captured = table.captured();
        boolean usable = !change.before().isEmpty() && captured.layout().hasFullOldImage();
        return !usable && captured.isKeyedByRrn()
                ? captured.decoder().onlyRrn(change.rrn())
                : decode(table, change.before(), change.rrn());
    }

    private static Row decode(Table table, Image image, long rrn) {
        if (image.isEmpty()) {
            throw lacksImage(table);
        }
        return table.captured().decoder().decode(image, rrn);
    }

    /** Returns whether the row leaves its key, and notes the move of a unique one. */
    private static boolean followKey(Table table, Row before, @Nullable Row after, long rrn, KeyMoves moves) {
        Layout layout = table.captured().layout();
        int[] key = layout.indexesOf(layout.key().columns());
        Row from = before.project(key);
        Row to = after == null ? null : after.project(key);
        boolean leaves = to == null || !from.agreesWith(to);
        if (leaves && layout.key().trusted()) {
            moves.left(table.id(), from, rrn);
            if (to != null) {
                moves.arrived(table.id(), to, rrn);
            }
        }
        return leaves;
    }

    /** An RRN of 0 is left out, as is a member's name where the record's layout carries it. */
    private Provenance provenance(Table table, String origin, Position position, Epoch epoch, long timeMs, long rrn) {
        String member = table.captured().member();
        boolean withMember = table.id().member() == null && !member.isEmpty();
        Map<String, String> headers;
        if (rrn == 0) {
            headers = withMember ? Map.of(HeaderNames.MEMBER, member) : Map.of();
        } else {
            String number = Long.toString(rrn);
            headers = withMember
                    ? Map.of(HeaderNames.RRN, number, HeaderNames.MEMBER, member)
                    : Map.of(HeaderNames.RRN, number);
        }
        return new Provenance(source, origin, position, epoch, timeMs, false, null, headers);
    }

    static ReplicationException lacksImage(Table table) {
        return new ReplicationException(
                table.id(),
                "a journal entry lacks a whole record image: it was written under IMAGES(*AFTER), or minimized",
                "CHGJRNOBJ OBJ((" + table.captured().file().name().system() + " *FILE)) ATR(*IMAGES) IMAGES(*BOTH) and"
                        + " CHGJRN JRN(" + table.captured().journal() + ") JRNRCV(*GEN) MINENTDTA(*NONE), then "
                        + RecopyRequests.remedy(table.id()));
    }
}

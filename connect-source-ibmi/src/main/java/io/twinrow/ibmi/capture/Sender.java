package io.twinrow.ibmi.capture;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.lifecycle.Phase;
import io.twinrow.common.lifecycle.TableProgress;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.Position;
import io.twinrow.common.record.HeaderNames;
import io.twinrow.common.source.Emitter.Transaction;
import io.twinrow.common.source.OnReplicatedChange;
import io.twinrow.common.source.RecopyRequests;
import io.twinrow.common.source.SourceMetrics;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.TableFault;
import io.twinrow.ibmi.catalog.CaptureRules;
import io.twinrow.ibmi.catalog.CapturedMember;
import io.twinrow.ibmi.catalog.JournalFitness;
import io.twinrow.ibmi.cycle.RowChange;
import io.twinrow.ibmi.host.SystemNames;
import io.twinrow.ibmi.journal.JournalPoint;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides which of a member's changes and copied rows are sent, and under which position and epoch. */
final class Sender {
    private static final String NO_USER = "*OMITTED";

    /**
     * Where and when a transaction committed.
     *
     * @param base the sequence number from which its changes are counted. Counting by it ignores every filter
     * @param origin what a sink's mark in it says, if it has one
     */
    record Commit(
            JournalPoint point,
            long base,
            long timeMs,
            @Nullable String origin) {}

    private final CaptureRules rules;
    private final SourceOptions options;
    private final SourceId source;
    private final SourceMetrics metrics;
    private final Tables tables;
    private final String replicationUser;

    Sender(CaptureRules rules, SourceId source, SourceMetrics metrics, Tables tables, SystemNames names) {
        this.rules = rules;
        this.source = source;
        this.metrics = metrics;
        this.tables = tables;
        options = rules.options();
        replicationUser = names.ofJob(rules.replicationUser());
    }

    void change(Table table, RowChange change, Commit commit, Transaction out) {
        Operation operation = change.operation();
        boolean followed = table.follows(operation == Operation.TRUNCATE ? 1 : change.rrn());
        if (!(followed || table.isResumed())
                || options.skips(operation)
                || !isToBeSent(table, change.user(), commit.origin())) {
            return;
        }
        Position position = table.commitAt(commit.point()).changed(2 * (change.sequence() - commit.base()));
        if (operation == Operation.TRUNCATE) {
            truncate(table, position, commit, out);
            return;
        }
        try {
            CapturedMember member = table.captured();
            Row before = operation == Operation.CREATE ? null : before(member, change);
            Row after =
                    switch (operation) {
                        case DELETE -> null;
                        case UPDATE -> member.decodeUpdate(change.after(), change.rrn());
                        default -> member.decode(change.after(), change.rrn());
                    };
            Provenance provenance = provenance(table, commit.origin(), position, commit.timeMs(), change.rrn());
            out.add(new Change(member.layout(), operation, before, after, followed ? provenance : provenance.loose()));
        } catch (ReplicationException fault) {
            tables.failed(table, fault);
        }
    }

    /** Whether an earlier task sent this truncate, or left it to its copy, is not known. A new copy is right in both cases. */
    private void truncate(Table table, Position position, Commit commit, Transaction out) {
        if (table.isResumed()) {
            tables.put(tables.lifecycle().interrupted(table.progress()));
            return;
        }
        TableProgress emptied = tables.lifecycle().truncated(table.progress(), position);
        tables.put(rules.streams() ? emptied : tables.lifecycle().ended(emptied, false));
        Provenance provenance = provenance(table, commit.origin(), position, commit.timeMs(), 0);
        out.add(new Change(table.captured().layout(), Operation.TRUNCATE, null, null, provenance));
    }

    /**
     * Call before a copy's first rows.
     *
     * @param empty whether there are none, so that nothing else would carry its epoch
     */
    void openCopy(Table table, boolean empty, Transaction out) {
        Epoch epoch = table.progress().epoch();
        if (options.announcesCopy(table.id(), epoch.cause(), empty)) {
            Provenance provenance = provenance(table, null, epoch.position(), System.currentTimeMillis(), 0);
            out.add(new Change(table.captured().layout(), Operation.TRUNCATE, null, null, provenance));
        }
    }

    /** Sends a copied row, unless an earlier one has had the table held. */
    void copied(Table table, long rrn, Row row, Position position, Transaction out) {
        if (table.phase() != Phase.COPYING) {
            return;
        }
        Provenance provenance = provenance(table, null, position, System.currentTimeMillis(), rrn);
        try {
            out.add(new Change(
                    table.captured().layout(),
                    Operation.READ,
                    null,
                    row,
                    table.isResumed() ? provenance.loose() : provenance));
        } catch (ReplicationException fault) {
            tables.failed(table, fault);
        }
    }

    /** A change is a sink's if its commit cycle has a mark, or if the replication user made it. */
    private boolean isToBeSent(Table table, String user, @Nullable String origin) {
        OnReplicatedChange rule = options.onReplicatedChange();
        if (origin == null && rule != OnReplicatedChange.FORWARD && (user.equals(NO_USER) || user.isEmpty())) {
            TableFault fault = JournalFitness.omitsUser(
                            requireNonNull(table.captured().journal()))
                    .faultOf(table.id());
            tables.failed(table, fault.failure());
            return false;
        }
        boolean bySinksProfile = user.equals(replicationUser);
        if (origin == null && !bySinksProfile) {
            return true;
        }
        String reserved = "No application may use that profile: if one does, set replication.user to a profile that"
                + " only the sink uses";
        if (rule == OnReplicatedChange.FAIL && bySinksProfile) {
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

    private static Row before(CapturedMember member, RowChange change) {
        boolean usable = !change.before().isEmpty() && member.layout().hasFullOldImage();
        return !usable && member.isKeyedByRrn()
                ? member.decoder().onlyRrn(change.rrn())
                : member.decode(change.before(), change.rrn());
    }

    /** An RRN of 0 is left out, as is a member's name where the record's layout carries it. */
    private Provenance provenance(Table table, @Nullable String origin, Position position, long timeMs, long rrn) {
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
        return new Provenance(
                source,
                origin != null ? origin : source.name(),
                position,
                table.progress().epoch(),
                timeMs,
                false,
                null,
                headers);
    }
}

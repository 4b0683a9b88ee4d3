package io.twinrow.ibmi.capture;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.db2i.CaptureRegister;
import io.twinrow.common.source.OnReplicatedChange;
import io.twinrow.common.table.TableId;
import io.twinrow.common.task.Retries;
import io.twinrow.ibmi.catalog.CaptureRules;
import io.twinrow.ibmi.catalog.CapturedMember;
import io.twinrow.ibmi.catalog.Database;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Keeps this source's rows of the {@link CaptureRegister} true. */
final class Registration {
    private final CaptureRules rules;
    private final Database database;
    private final Consumer<String> warn;
    private final Set<TableId> listed = new HashSet<>();
    private boolean refused;

    Registration(CaptureRules rules, Database database, Consumer<String> warn) {
        this.rules = rules;
        this.database = database;
        this.warn = warn;
    }

    /** Lists those of the members whose changes are followed, and returns the generations of their last copies. */
    Map<TableId, Long> add(Collection<CapturedMember> members) throws SQLException {
        members.stream()
                .filter(member -> rules.streams() && member.journal() != null)
                .forEach(member -> listed.add(member.id()));
        try {
            boolean twoWay = rules.options().onReplicatedChange() == OnReplicatedChange.SKIP;
            return refused ? Map.of() : database.register(rules.options().name(), listed, twoWay);
        } catch (SQLException e) {
            refuse(e);
            return Map.of();
        }
    }

    /** Call before anything is sent under the copy's generation. */
    void noteCopy(Table table) throws SQLException {
        try {
            if (!refused && listed.contains(table.id())) {
                database.noteCopy(rules.options().name(), table.id(), table.announced());
            }
        } catch (SQLException e) {
            refuse(e);
        }
    }

    /** A source that stops at any sink's change cannot be part of a loop, so it may use a profile that only reads. */
    private void refuse(SQLException failure) throws SQLException {
        if (Retries.mayPass(failure)) {
            throw failure;
        }
        var refusal = new ReplicationException(
                CaptureRegister.NAME,
                "the source cannot list its files there, so sinks cannot tell that they are captured: "
                        + failure.getMessage(),
                "let database.user create that schema and table, or grant it *CHANGE on both, and restart the task",
                failure);
        if (rules.options().onReplicatedChange() != OnReplicatedChange.FAIL) {
            throw refusal;
        }
        refused = true;
        warn.accept(String.valueOf(refusal.getMessage()));
    }
}

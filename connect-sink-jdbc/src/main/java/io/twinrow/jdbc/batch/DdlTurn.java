package io.twinrow.jdbc.batch;

import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.progress.ContestedException;
import io.twinrow.jdbc.progress.TwinState;
import io.twinrow.jdbc.target.Target;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where DDL commits, keeps other tasks from altering a table meanwhile. It is taken only once DDL is needed, since some
 * clusters have no such locks, and always before the twin's lock, which is given up for that.
 */
final class DdlTurn {
    private final Workspace work;
    private final Target target;
    private @Nullable TableId taken;

    DdlTurn(Workspace work) {
        this.work = work;
        target = work.target();
    }

    /** It commits, as the DDL would. Throws if what was planned under the twin's lock may no longer be right. */
    void take(TwinTable table) throws SQLException {
        if (taken != null || !target.catalog().ddlCommits()) {
            return;
        }
        work.refuseDdlMidTransaction();
        TwinState state = table.state();
        List<Object> definition = definitionOf(table);
        target.commit();
        target.catalog().lockDdl(table.twin().target());
        taken = table.twin().target();
        target.progress().lock(Set.of(table.twin()), true).values().forEach(table::locked);
        table.forgetDescription();
        if (!state.equals(table.state()) || !definition.equals(definitionOf(table))) {
            throw new ContestedException("the definition of " + taken, null);
        }
    }

    /** The twin's lock keeps others off until what is known of the table has been committed. */
    void end() throws SQLException {
        if (taken != null) {
            target.catalog().unlockDdl(taken);
            taken = null;
        }
    }

    private static List<Object> definitionOf(TwinTable table) throws SQLException {
        return table.find().isEmpty()
                ? List.of()
                : List.of(
                        String.valueOf(table.description().stamp()),
                        table.describe().primaryKey());
    }
}

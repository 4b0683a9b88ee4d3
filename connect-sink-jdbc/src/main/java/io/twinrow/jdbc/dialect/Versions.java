package io.twinrow.jdbc.dialect;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Row;
import io.twinrow.common.version.RowVersion;
import io.twinrow.jdbc.conflict.Settlement;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The versions of a tracked table's rows, in the open transaction. The application may be writing both. */
public interface Versions {
    static ReplicationException unsupported(Object subject) {
        return new ReplicationException(
                subject, "on.conflict=latest needs a PostgreSQL target", "set on.conflict to overwrite or fail");
    }

    /** The columns by which versions are kept, in their order. */
    List<String> keyColumns();

    /**
     * Runs work that locks rows, and undoes it unless it returns true. It gives way, and returns false, before the
     * database could end one of the application's transactions as a deadlock.
     */
    boolean yielding(Attempt work) throws SQLException;

    /** Locks the rows that have these keys, and returns them, complete. */
    Map<String, Row> lock(Map<String, Row> imagesByKey) throws SQLException;

    /** The versions of those keys that have one, and of the table's last truncate and purge. */
    Map<String, RowVersion> read(Collection<String> keys) throws SQLException;

    /**
     * Returns false if a key no longer has the version that its stamp replaces.
     *
     * @param held the keys whose rows {@link #lock} found
     */
    boolean write(List<Settlement.Stamp> stamps, Set<String> held) throws SQLException;

    /** Deletes the rows that are older than a truncate, and rejects such rows from now on. */
    void truncate(RowVersion version) throws SQLException;

    /** Deletes the rows that nobody has written since tracking began. */
    void deleteUntracked() throws SQLException;
}

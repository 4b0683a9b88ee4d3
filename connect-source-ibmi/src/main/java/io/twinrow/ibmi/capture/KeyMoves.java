package io.twinrow.ibmi.capture;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Row;
import io.twinrow.common.source.RecopyRequests;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.TableId;
import java.util.HashMap;
import java.util.Map;

/**
 * Notices two rows that hold one unique key within a transaction. Under commitment control Db2 for i checks uniqueness
 * only when a statement ends, so {@code SET K = K + 1} passes through such states. Applied by key, it would lose rows.
 */
final class KeyMoves {
    static final int MOST = 100_000;

    private record Place(TableId table, Row key) {}

    /** The RRN of the row that an update has moved to each key. */
    private final Map<Place, Long> arrivals = new HashMap<>();

    void left(TableId table, Row key, long rrn) {
        Long newcomer = arrivals.isEmpty() ? null : arrivals.remove(new Place(table, key));
        if (newcomer != null && newcomer != rrn) {
            throw unfit(table, "one statement shifted or swapped its unique keys, so two rows shared one for a moment");
        }
    }

    void arrived(TableId table, Row key, long rrn) {
        arrivals.put(new Place(table, key), rrn);
        if (arrivals.size() > MOST) {
            throw unfit(
                    table, "one transaction changed more than " + MOST + " unique keys, too many to check for swaps");
        }
    }

    private static ReplicationException unfit(TableId table, String cause) {
        return new ReplicationException(
                table,
                cause,
                RecopyRequests.remedy(table) + ". If that is routine for this file, first key it by _RRN in "
                        + SourceOptions.MESSAGE_KEY_COLUMNS);
    }
}

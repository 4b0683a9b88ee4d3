package io.twinrow.jdbc.intake;

import io.twinrow.common.change.Change;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.dialect.SharedTarget;
import io.twinrow.jdbc.progress.Lane;
import io.twinrow.jdbc.progress.Twin;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Finds the lane of each change, and reads its mark from the target the first time. */
public final class Lanes {
    private final SinkConfig config;
    private final SharedTarget target;
    private final String defaultSchema;
    private final Map<Route, Lane> byRoute = new HashMap<>();
    private final Map<List<Object>, Lane> byTwin = new HashMap<>();

    /** A transform may have renamed the topic, which can change the target but not the partition. */
    private record Route(String source, TableId table, String topic, TopicPartition partition) {}

    public Lanes(SinkConfig config, SharedTarget target) throws SQLException {
        this.config = config;
        this.target = target;
        defaultSchema = target.get().catalog().defaultSchema();
    }

    Lane of(Change change, String topic, TopicPartition partition) throws SQLException {
        var route =
                new Route(change.provenance().source().name(), change.layout().table(), topic, partition);
        Lane lane = byRoute.get(route);
        if (lane == null) {
            TableId name = config.optionsOf(route.table()).nameFormat().target(route.table(), topic, defaultSchema);
            lane = of(Twin.of(route.source(), route.table(), name), partition);
            byRoute.put(route, lane);
        }
        return lane;
    }

    Lane of(Twin twin, TopicPartition partition) throws SQLException {
        List<Object> key = List.of(twin, partition);
        Lane lane = byTwin.get(key);
        if (lane == null) {
            lane = new Lane(twin, partition, target.get().progress().mark(twin, partition));
            byTwin.put(key, lane);
        }
        return lane;
    }
}

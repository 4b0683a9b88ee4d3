package io.twinrow.jdbc.dialect.portable;

import io.twinrow.common.admin.Counter;
import io.twinrow.common.admin.Plan;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.admin.SinkAdmin;
import io.twinrow.jdbc.config.SinkConfig;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The sink's part of the command, on a stand-in. Each method carries out its plan, unless that has obstacles. */
record Cutover(StandIn db, Set<TableId> tables) {
    /** Moves all counters in the tables' schemas, as if each had one at the source that gives this value next. */
    Plan move(long next) throws SQLException, IOException {
        var source = new Counter.State(
                BigInteger.valueOf(next), true, BigInteger.ONE, BigInteger.ONE, BigInteger.TEN.pow(9), false);
        var plan = new Plan();
        try (SinkAdmin admin = admin()) {
            for (Counter counter : admin.counters(tables)) {
                admin.planCounter(plan, counter, List.of(source));
            }
            return carryOut(plan);
        }
    }

    Plan recover() throws SQLException, IOException {
        var plan = new Plan();
        try (SinkAdmin admin = admin()) {
            admin.planRecovery(plan, tables);
            return carryOut(plan);
        }
    }

    private static Plan carryOut(Plan plan) throws SQLException, IOException {
        if (plan.obstacles().isEmpty()) {
            for (Plan.Step step : plan.steps()) {
                step.work().run();
            }
        }
        return plan;
    }

    private SinkAdmin admin() throws SQLException {
        return new SinkAdmin(Map.of(
                "name",
                "sink",
                SinkConfig.URL,
                db.url(),
                SinkConfig.USER,
                db.user(),
                SinkConfig.PASSWORD,
                db.password()));
    }
}

package io.twinrow.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {
    @Test
    void reportsMediansAndRatiosFromStoredRuns(@TempDir Path folder) throws IOException {
        Results results = new Results(folder, false);
        results.add(backlog(Contender.TWINROW_AVRO, 40));
        results.add(backlog(Contender.TWINROW_AVRO, 10));
        results.add(backlog(Contender.TWINROW_AVRO, 8));
        results.add(backlog(Contender.TWINROW_JSON, 50.2));
        results.add(backlog(Contender.DEBEZIUM_JSON, 100));

        assertThat(new Results(folder, true).writeReport())
                .contains("| Twinrow, Avro | 100,000 | 25,000 to 125,000 | 3 |")
                .contains("Twinrow, Avro, to Debezium, JSON | 10 |")
                .contains("Twinrow, JSON, to Debezium, JSON | 1.99 |")
                .doesNotContain("PostgreSQL's own");
    }

    @Test
    void reportsWhatTenTimesAsMuchCosts(@TempDir Path folder) throws IOException {
        Results results = new Results(folder, false);
        results.add(new Result(
                Scenario.SMALL_TABLES,
                Contender.TWINROW_PACKED,
                10,
                2,
                new Meter.Usage(1, 1, 1, 1, 9, 0, 0.5),
                0,
                0,
                0));
        results.add(new Result(
                Scenario.SMALL_TABLES,
                Contender.TWINROW_PACKED,
                100,
                18,
                new Meter.Usage(30, 10, 3, 1, 0, 0, 6),
                0,
                0,
                0));

        assertThat(results.writeReport()).contains("| 10 | Twinrow, packed | 9 | 11 | 0.5 to 6 |");
    }

    private static Result backlog(Contender contender, double seconds) {
        return new Result(Scenario.BACKLOG, contender, 1_000_000, seconds, Meter.Usage.NONE, 0, 0, 0);
    }
}

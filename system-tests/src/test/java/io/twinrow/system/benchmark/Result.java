package io.twinrow.system.benchmark;

import java.util.Arrays;
import java.util.Locale;

/** One run. Only the latency scenario has percentiles, and only the IBM i sink's count round trips. */
record Result(
        Scenario scenario,
        Contender contender,
        int changes,
        double seconds,
        Meter.Usage usage,
        double p50Ms,
        double p99Ms,
        int roundTrips) {
    static final String CSV_HEADER = "scenario,contender,changes,seconds,worker_cpu_s,broker_cpu_s,source_cpu_s,"
            + "target_cpu_s,other_cpu_s,heap_mb,source_log_mb,p50_ms,p99_ms,round_trips";

    static Result parse(String csv) {
        String[] cells = csv.split(",", -1);
        double[] n = Arrays.stream(cells, 2, cells.length)
                .mapToDouble(Double::parseDouble)
                .toArray();
        return new Result(
                Scenario.valueOf(constant(cells[0])),
                Contender.valueOf(constant(cells[1])),
                (int) n[0],
                n[1],
                new Meter.Usage(n[2], n[3], n[4], n[5], n[6], (int) n[7], n[8]),
                n[9],
                n[10],
                (int) n[11]);
    }

    Result withRoundTrips(int counted) {
        return new Result(scenario, contender, changes, seconds, usage, p50Ms, p99Ms, counted);
    }

    double rate() {
        return changes / seconds;
    }

    String csv() {
        return format("%s,%s,%d,%.3f,%.2f,%.2f,%.2f,%.2f,%.2f,%d,%.3f,%.1f,%.1f,%d");
    }

    String summary() {
        return format(
                "%s %s: %,d in %.1f s; CPU s: worker %.1f, broker %.1f, source %.1f, target %.1f, other %.1f; heap %d MB; log %.1f MB"
                        + (scenario == Scenario.LATENCY ? "; p50 %.0f ms, p99 %.0f ms" : "")
                        + (roundTrips > 0 ? "; %14$,d round trips" : ""));
    }

    private String format(String template) {
        return String.format(
                Locale.ROOT,
                template,
                scenario,
                contender,
                changes,
                seconds,
                usage.worker(),
                usage.broker(),
                usage.source(),
                usage.target(),
                usage.other(),
                usage.heapMb(),
                usage.logMb(),
                p50Ms,
                p99Ms,
                roundTrips);
    }

    private static String constant(String name) {
        return name.toUpperCase(Locale.ROOT).replace('-', '_');
    }
}

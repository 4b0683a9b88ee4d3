package io.twinrow.system.benchmark;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code system-tests/benchmark} runs. The method is described in docs/performance.md. */
@Command(
        name = "benchmark",
        description = "Runs Twinrow, Debezium and PostgreSQL's own replication in turn, on the same servers.",
        showDefaultValues = true,
        sortOptions = false)
public final class Benchmark implements Callable<Integer> {
    @Parameters(paramLabel = "SCENARIO", description = "Any of ${COMPLETION-CANDIDATES}.")
    private List<Scenario> scenarios = List.of(Scenario.values());

    @Option(names = "--only", split = ",", paramLabel = "NAME", description = "Any of ${COMPLETION-CANDIDATES}.")
    private List<Contender> only = List.of(Contender.values());

    @Option(names = "--runs", description = "Runs for each figure.")
    private int runs = 3;

    @Option(names = "--runs-of", split = ",", paramLabel = "SCENARIO=RUNS", description = "Sets one scenario's runs.")
    private Map<Scenario, Integer> runsOf = new EnumMap<>(Scenario.class);

    @Option(names = "--patience", description = "Seconds of runs after which a figure gets no further run.")
    private int patience = 3600;

    @Option(names = "--scale", description = "Multiplies the size of every scenario.")
    private double scale = 1;

    @Option(names = "--size", split = ",", paramLabel = "SCENARIO=CHANGES", description = "Sets one scenario's size.")
    private Map<Scenario, Integer> sizes = new EnumMap<>(Scenario.class);

    @Option(names = "--warm-up", description = "Changes that each worker replicates before its first run.")
    private int warmUp = 1_000_000;

    @Option(names = "--heap", description = "The heap of Twinrow's workers.")
    private String heap = "512m";

    @Option(names = "--out", description = "The folder for results.csv, report.md and chart.svg.")
    private Path out = Path.of("target", "benchmark");

    @Option(names = "--append", description = "Keep the results that are in that folder.")
    private boolean append;

    @Option(names = "--report", description = "Measure nothing: write the report of the results in that folder.")
    private boolean reportOnly;

    @Option(names = "--profile", description = "Record the worker with JFR during each run, into that folder.")
    private boolean profile;

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    private final Map<Scenario, Set<Contender>> warm = new EnumMap<>(Scenario.class);

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        Results results = new Results(out, append || reportOnly);
        int status = 0;
        if (!reportOnly) {
            try (Servers servers = new Servers(heap, profile ? Optional.of(out) : Optional.empty())) {
                for (Scenario scenario : scenarios) {
                    try {
                        for (int size : sizes.containsKey(scenario) ? List.of(sizes.get(scenario)) : scenario.sizes()) {
                            measure(scenario, (int) (size * scale), servers, results);
                        }
                    } catch (AssertionError | RuntimeException e) {
                        System.err.println(scenario + " failed: " + e);
                        servers.clear();
                        warm.clear();
                        status = 1;
                    }
                }
            }
        }
        System.out.println(results.writeReport());
        return status;
    }

    private void measure(Scenario scenario, int size, Servers servers, Results results) throws Exception {
        List<Contender> contenders =
                scenario.contenders().stream().filter(only::contains).toList();
        if (contenders.isEmpty()) {
            return;
        }
        int rounds = runsOf.getOrDefault(scenario, runs);
        if (scenario == Scenario.IBMI_DECODER) {
            results.add(IbmiDecoder.measure());
            return;
        }
        warmUp(Scenario.BACKLOG, contenders, servers);
        if (scenario == Scenario.COPY) {
            warmUp(scenario, contenders, servers);
        }
        if (scenario == Scenario.COMPARE) {
            Commands.compare(servers, size, rounds, results::add);
        } else if (scenario.isRace()) {
            new Race(servers, scenario, scenario.workload(size)).run(contenders, rounds, patience, results::add);
        } else {
            for (int run = 0; run < rounds; run++) {
                for (Contender contender : contenders) {
                    results.add(measure(new Trial(servers, scenario, contender), size));
                }
            }
        }
    }

    private static Result measure(Trial trial, int size) throws Exception {
        return switch (trial.scenario()) {
            case LATENCY ->
                Latency.measure(
                        trial.servers(), trial.contender(), trial.scenario().workload(size));
            case MARIADB -> Pipelines.intoMariaDb(trial, size);
            case LATEST -> Pipelines.twoWay(trial, size);
            case RECOPY -> Pipelines.recopy(trial, size);
            case IBMI_SOURCE -> IbmiPipelines.fromIbmi(trial, size);
            case IBMI_INSERTS, IBMI_UPDATES, IBMI_DELETES -> IbmiPipelines.intoIbmi(trial, size);
            case CHECK -> Commands.check(trial, size);
            default -> TrackingCost.measure(trial, size);
        };
    }

    private void warmUp(Scenario with, List<Contender> contenders, Servers servers) throws Exception {
        Set<Contender> done = warm.computeIfAbsent(with, unused -> EnumSet.noneOf(Contender.class));
        List<Contender> cold = contenders.stream()
                .filter(Contender::hasWorker)
                .filter(done::add)
                .toList();
        if (!cold.isEmpty() && warmUp > 0) {
            new Race(servers, with, with.workload(warmUp))
                    .run(cold, 1, patience, result -> System.out.println("(warm-up) " + result.summary()));
        }
    }
}

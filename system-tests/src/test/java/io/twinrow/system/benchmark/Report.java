package io.twinrow.system.benchmark;

import static io.twinrow.system.benchmark.Contender.DEBEZIUM_JSON;
import static io.twinrow.system.benchmark.Contender.NATIVE;
import static io.twinrow.system.benchmark.Contender.TWINROW_AVRO;
import static io.twinrow.system.benchmark.Contender.TWINROW_JSON;
import static io.twinrow.system.benchmark.Contender.TWINROW_PACKED;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** The figures as Markdown tables, and the ratios between them. */
record Report(List<Figure> figures) {
    private static final ToDoubleFunction<Result> RATE = Result::rate;

    private record Side(Scenario scenario, Contender contender) {}

    private record Ratio(String what, Side ours, Side other, ToDoubleFunction<Result> measure) {}

    private static final Side BACKLOG = new Side(Scenario.BACKLOG, TWINROW_PACKED);
    private static final Side UPDATE_ALL = new Side(Scenario.UPDATE_ALL, TWINROW_PACKED);
    private static final List<Ratio> RATIOS = List.of(
            rivals(Scenario.BACKLOG, TWINROW_PACKED, NATIVE),
            rivals(Scenario.BACKLOG, TWINROW_PACKED, DEBEZIUM_JSON),
            rivals(Scenario.BACKLOG, TWINROW_AVRO, DEBEZIUM_JSON),
            rivals(Scenario.BACKLOG, TWINROW_JSON, DEBEZIUM_JSON),
            rivals(Scenario.COPY, TWINROW_PACKED, NATIVE),
            rivals(Scenario.COPY, TWINROW_AVRO, DEBEZIUM_JSON),
            rivals(Scenario.TPCB, TWINROW_PACKED, NATIVE),
            rivals(Scenario.LARGE_ROWS, TWINROW_PACKED, NATIVE),
            rivals(Scenario.LARGE_ROWS, TWINROW_AVRO, NATIVE),
            rivals(Scenario.SWAPS, TWINROW_PACKED, NATIVE),
            rivals(Scenario.KEYLESS, TWINROW_PACKED, NATIVE),
            new Ratio(
                    "Backlog, 5 ms from the target: its rate to that with no delay",
                    new Side(Scenario.FAR, TWINROW_PACKED),
                    BACKLOG,
                    RATE),
            new Ratio("One UPDATE of a keyless table: its rate to the backlog's", UPDATE_ALL, BACKLOG, RATE),
            new Ratio(
                    "`compare`: its time with 100 differences to that with none",
                    new Side(Scenario.COMPARE, Contender.DIFFERING),
                    new Side(Scenario.COMPARE, Contender.EQUAL),
                    Result::seconds),
            tracking(Scenario.TRACK_SIMPLE),
            tracking(Scenario.TRACK_TPCB),
            tracking(Scenario.TRACK_STATEMENTS),
            tracking(Scenario.TRACK_TRANSACTION));

    private static Ratio tracking(Scenario scenario) {
        return new Ratio(
                scenario.title() + ": their rate with tracking to that without",
                new Side(scenario, Contender.TRACKED),
                new Side(scenario, Contender.UNTRACKED),
                RATE);
    }

    private static Ratio rivals(Scenario scenario, Contender ours, Contender other) {
        return new Ratio(
                scenario.title() + ": " + ours.title() + ", to " + other.title(),
                new Side(scenario, ours),
                new Side(scenario, other),
                RATE);
    }

    String markdown() {
        List<String> lines = new ArrayList<>();
        lines.add(
                "| Work | Changes | Replicated by | Changes a second | Slowest to fastest | Runs | Worker CPU, s | Heap, MB |");
        lines.add("|---|--:|---|--:|--:|--:|--:|--:|");
        figures.stream()
                .filter(figure -> figure.scenario().compareTo(Scenario.IBMI_DECODER) <= 0)
                .filter(figure -> figure.scenario() != Scenario.LATENCY)
                .map(Report::speed)
                .forEach(lines::add);
        lines.add("");
        lines.add("| Work | Changes | Replicated by | p50, ms | p99, ms | Runs | Worker CPU, s | Heap, MB |");
        lines.add("|---|--:|---|--:|--:|--:|--:|--:|");
        figures.stream()
                .filter(figure -> figure.scenario() == Scenario.LATENCY)
                .map(Report::latency)
                .forEach(lines::add);
        lines.add("");
        lines.add("| Work | Size | Case | Seconds | Runs | Round trips |");
        lines.add("|---|--:|---|--:|--:|--:|");
        figures.stream()
                .filter(figure -> figure.scenario().compareTo(Scenario.IBMI_DECODER) > 0)
                .map(Report::duration)
                .forEach(lines::add);
        lines.add("");
        lines.add("| Ratio | |");
        lines.add("|---|--:|");
        RATIOS.stream().map(this::measured).flatMap(Optional::stream).forEach(lines::add);
        lines.add("");
        lines.add("| Ten times as much | From | By | Time | CPU of all servers | Source's log, MB |");
        lines.add("|---|--:|---|--:|--:|--:|");
        for (Figure small : figures) {
            figures.stream()
                    .filter(large -> large.scenario() == small.scenario()
                            && large.contender() == small.contender()
                            && large.changes() == 10 * small.changes())
                    .forEach(large -> lines.add(growth(small, large)));
        }
        return String.join("\n", lines) + "\n";
    }

    private static String growth(Figure small, Figure large) {
        ToDoubleFunction<Result> cpu = run -> run.usage().cpu();
        ToDoubleFunction<Result> log = run -> run.usage().logMb();
        return String.format(
                Locale.ROOT,
                "| %s | %,d | %s | %s | %s | %s |",
                small.scenario().title(),
                small.changes(),
                small.contender().title(),
                threeDigits(large.median(Result::seconds) / small.median(Result::seconds)),
                small.median(cpu) == 0 ? "" : threeDigits(large.median(cpu) / small.median(cpu)),
                small.scenario() == Scenario.SMALL_TABLES
                        ? threeDigits(small.median(log)) + " to " + threeDigits(large.median(log))
                        : "");
    }

    private static String speed(Figure figure) {
        DoubleSummaryStatistics rates = figure.range(RATE);
        String range =
                rates.getCount() == 1 ? "" : Figure.rounded(rates.getMin()) + " to " + Figure.rounded(rates.getMax());
        return row(figure, Figure.rounded(figure.rate()), range);
    }

    private static String latency(Figure figure) {
        return row(figure, Figure.rounded(figure.median(Result::p50Ms)), Figure.rounded(figure.median(Result::p99Ms)));
    }

    private static String duration(Figure figure) {
        double trips = figure.median(Result::roundTrips);
        return String.format(
                Locale.ROOT,
                "| %s | %,d | %s | %.2f | %d | %s |",
                figure.scenario().title(),
                figure.changes(),
                figure.contender().title(),
                figure.median(Result::seconds),
                figure.runs().size(),
                trips == 0 ? "" : Figure.rounded(trips));
    }

    private static String row(Figure figure, String first, String second) {
        double cpu = figure.median(run -> run.usage().worker());
        double heap = figure.range(run -> run.usage().heapMb()).getMax();
        return String.format(
                Locale.ROOT,
                "| %s | %,d | %s | %s | %s | %d | %s | %s |",
                figure.scenario().title(),
                figure.changes(),
                figure.scenario() == Scenario.IBMI_DECODER
                        ? ""
                        : figure.contender().title(),
                first,
                second,
                figure.runs().size(),
                cpu == 0 ? "" : String.format(Locale.ROOT, "%.1f", cpu),
                heap == 0 ? "" : Figure.rounded(heap));
    }

    private Optional<String> measured(Ratio ratio) {
        return median(ratio.ours(), ratio.measure())
                .flatMap(ours -> median(ratio.other(), ratio.measure())
                        .map(other -> "| " + ratio.what() + " | " + threeDigits(ours / other) + " |"));
    }

    /** Of the largest size measured. */
    private Optional<Double> median(Side side, ToDoubleFunction<Result> measure) {
        return figures.stream()
                .filter(figure -> side.equals(new Side(figure.scenario(), figure.contender())))
                .max(Comparator.comparing(Figure::changes))
                .map(figure -> figure.median(measure));
    }

    private static String threeDigits(double ratio) {
        return BigDecimal.valueOf(ratio)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}

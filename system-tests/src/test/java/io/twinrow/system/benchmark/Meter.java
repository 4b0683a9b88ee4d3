package io.twinrow.system.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Counts CPU time, heap and the source server's log from its making until {@link #stop}. It reads Linux's {@code /proc}. */
final class Meter {
    private static final double TICKS_A_SECOND = 100;
    private static final Pattern HEAP_AFTER_GC = Pattern.compile("->(\\d+)M");

    record Worker(long pid, Path gcLog, Optional<Path> profile) {}

    /** CPU seconds; {@code other} is the rest of the machine, which shows whether it was quiet. */
    record Usage(double worker, double broker, double source, double target, double other, int heapMb, double logMb) {
        static final Usage NONE = new Usage(0, 0, 0, 0, 0, 0, 0);

        double cpu() {
            return worker + broker + source + target;
        }
    }

    private record Spent(String name, double seconds) {}

    private final Optional<Worker> worker;
    private final List<Long> servers;
    private final double[] before;
    private final Map<Path, Spent> threadsBefore;
    private final LongSupplier logBytes;
    private final long logBefore;
    private int gcLinesBefore;

    Meter(Optional<Worker> worker, long broker, long source, long target, LongSupplier logBytes) throws IOException {
        this.logBytes = logBytes;
        logBefore = logBytes.getAsLong();
        this.worker = worker;
        servers = List.of(broker, source, target);
        if (worker.isPresent()) {
            Worker running = worker.get();
            jcmd(running, "GC.run"); // What an earlier run left does not count.
            gcLinesBefore = Files.readAllLines(running.gcLog()).size();
            if (running.profile().isPresent()) {
                jcmd(running, "JFR.start", "name=run", "settings=profile");
            }
        }
        threadsBefore = threads();
        before = cpuSeconds();
    }

    Usage stop() throws IOException {
        double[] used = cpuSeconds();
        Arrays.setAll(used, i -> used[i] - before[i]);
        Map<String, Double> threads = new TreeMap<>();
        threads()
                .forEach((task, now) -> threads.merge(
                        now.name(),
                        now.seconds()
                                - threadsBefore
                                        .getOrDefault(task, new Spent("", 0))
                                        .seconds(),
                        Double::sum));
        threads.values().removeIf(seconds -> seconds < 0.1);
        if (!threads.isEmpty()) {
            System.out.println(threads.entrySet().stream()
                    .map(one -> String.format(Locale.ROOT, "%s %.1f", one.getKey(), one.getValue()))
                    .collect(Collectors.joining(", ", "(CPU s by thread) ", "")));
        }
        int heap = 0;
        if (worker.isPresent()) {
            Worker running = worker.get();
            heap = Files.readAllLines(running.gcLog()).stream()
                    .skip(gcLinesBefore)
                    .filter(line -> line.contains("Pause Young") || line.contains("Pause Full"))
                    .flatMap(line -> HEAP_AFTER_GC.matcher(line).results())
                    .mapToInt(match -> Integer.parseInt(match.group(1)))
                    .max()
                    .orElse(0);
            if (running.profile().isPresent()) {
                jcmd(
                        running,
                        "JFR.stop",
                        "name=run",
                        "filename=" + running.profile().get().toAbsolutePath());
            }
        }
        double other = Math.max(0, used[4] - used[0] - used[1] - used[2] - used[3]);
        return new Usage(used[0], used[1], used[2], used[3], other, heap, (logBytes.getAsLong() - logBefore) / 1e6);
    }

    private double[] cpuSeconds() throws IOException {
        return new double[] {
            worker.map(running -> ofFamily(running.pid())).orElse(0.0),
            ofFamily(servers.get(0)),
            ofFamily(servers.get(1)),
            ofFamily(servers.get(2)),
            ofMachine()
        };
    }

    /** When profiling, the living threads. JFR sees neither the compilers nor the kernel. */
    private Map<Path, Spent> threads() throws IOException {
        Map<Path, Spent> threads = new HashMap<>();
        if (worker.isPresent() && worker.get().profile().isPresent()) {
            for (var jvm : Map.of("worker", worker.get().pid(), "broker", servers.get(0))
                    .entrySet()) {
                try (Stream<Path> tasks =
                        Files.list(Path.of("/proc", jvm.getValue().toString(), "task"))) {
                    tasks.forEach(task -> stat(task).ifPresent(stat -> {
                        String name = stat.substring(stat.indexOf('(') + 1, stat.lastIndexOf(')'));
                        threads.put(
                                task,
                                new Spent(
                                        jvm.getKey() + '/' + name.replaceAll("[-#]\\d+", ""),
                                        ticks(stat, 2) / TICKS_A_SECOND));
                    }));
                }
            }
        }
        return threads;
    }

    /** A process and its children, living or ended. */
    private static double ofFamily(long pid) {
        ProcessHandle parent = ProcessHandle.of(pid).orElseThrow();
        return Stream.concat(parent.children(), Stream.of(parent))
                        .mapToLong(process -> ticks(process))
                        .sum()
                / TICKS_A_SECOND;
    }

    /** If it has just ended, its parent, which is read last, has its time now. */
    private static long ticks(ProcessHandle process) {
        return stat(Path.of("/proc", Long.toString(process.pid())))
                .map(stat -> ticks(stat, 4))
                .orElse(0L);
    }

    /** Sums the first few of utime, stime, cutime and cstime. */
    private static long ticks(String stat, int count) {
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return Arrays.stream(fields, 11, 11 + count).mapToLong(Long::parseLong).sum();
    }

    private static Optional<String> stat(Path task) {
        try {
            return Optional.of(Files.readString(task.resolve("stat")));
        } catch (IOException justEnded) {
            return Optional.empty();
        }
    }

    private static double ofMachine() throws IOException {
        String[] fields = Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +", -1);
        return IntStream.of(1, 2, 3).mapToLong(i -> Long.parseLong(fields[i])).sum()
                / TICKS_A_SECOND; // user, nice, system
    }

    private static void jcmd(Worker worker, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "jcmd").toString());
        command.add(Long.toString(worker.pid()));
        command.addAll(List.of(arguments));
        Process jcmd = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        if (jcmd.onExit().join().exitValue() != 0) {
            throw new IOException(command + " failed");
        }
    }
}

package io.twinrow.cli.report;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;

/** A line on the terminal that shows how long work is going. It draws nothing elsewhere, nor for short work. */
public final class ProgressBar implements AutoCloseable {
    private static final int BAR_WIDTH = 20;
    private static final int LABEL_WIDTH = 36;
    private static final long FIRST_DRAW_MS = 500;
    private static final long REDRAW_MS = 200;
    private static final String CLEAR_LINE = "\r\033[K";

    private final PrintWriter terminal;
    private final Timer timer = new Timer("progress", true);
    private final long started = System.nanoTime();
    private String label = "";
    private double done;
    private int frame;
    private boolean closed;

    public ProgressBar(PrintWriter terminal) {
        this(terminal, Boolean.getBoolean("twinrow.terminal"));
    }

    ProgressBar(PrintWriter terminal, boolean visible) {
        this.terminal = terminal;
        if (visible) {
            timer.schedule(
                    new TimerTask() {
                        @Override
                        public void run() {
                            draw();
                        }
                    },
                    FIRST_DRAW_MS,
                    REDRAW_MS);
        }
    }

    /** Names the step that starts, after so many of them all. */
    public synchronized void step(String what, long finished, long total) {
        String shown = Printable.line(what);
        label = shown.length() > LABEL_WIDTH ? shown.substring(0, LABEL_WIDTH - 3) + "..." : shown;
        done = total == 0 ? 0 : Math.min(1, (double) finished / total);
    }

    @Override
    public synchronized void close() {
        timer.cancel();
        if (frame > 0 && !closed) {
            terminal.print(CLEAR_LINE);
            terminal.flush();
        }
        closed = true;
    }

    private synchronized void draw() {
        if (closed) {
            return;
        }
        int filled = Math.min(BAR_WIDTH - 1, (int) (done * BAR_WIDTH));
        char spinner = "|/-\\".charAt(frame++ % 4);
        long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started);
        terminal.printf(
                Locale.ROOT,
                "%s[%s%c%s] %3d%% %d:%02d %s",
                CLEAR_LINE,
                "#".repeat(filled),
                spinner,
                " ".repeat(BAR_WIDTH - 1 - filled),
                (int) (done * 100),
                seconds / 60,
                seconds % 60,
                label);
        terminal.flush();
    }
}

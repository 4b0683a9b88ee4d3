package io.twinrow.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
    @Test
    void drawsOnlyOnATerminalAndLeavesNothingBehind() throws InterruptedException {
        var drawn = new CountDownLatch(2);
        var file = new StringWriter();
        var terminal = new StringWriter() {
            @Override
            public void flush() {
                drawn.countDown();
            }
        };

        try (var hidden = new ProgressBar(new PrintWriter(file), false);
                var shown = new ProgressBar(new PrintWriter(terminal), true)) {
            hidden.step("Comparing", 1, 4);
            shown.step("Comparing a\033b", 1, 4);
            assertThat(drawn.await(1, TimeUnit.MINUTES)).isTrue();
        }

        assertThat(terminal.toString())
                .contains("[#####", " 25% ", "Comparing a\\u{1b}b")
                .endsWith("\r\033[K");
        assertThat(file.toString()).isEmpty();
    }
}

package io.twinrow.cli.rest;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.source.SourceOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** Finds the message that matters in the stack trace of a failed task. */
final class StackTraces {
    private static final Pattern FRAMES = Pattern.compile("\\R\\t.*");
    private static final Pattern CAUSED_BY = Pattern.compile("\\RCaused by: ");
    private static final String OURS = ReplicationException.class.getName() + ": ";
    private static final Pattern CLASS_NAME = Pattern.compile("^(?:[\\w$]+\\.)+[\\w$]+: ");
    private static final List<String> CONNECTS_WRAPPERS =
            List.of("Exiting WorkerSinkTask due to", "Tolerance exceeded in error handler");

    /** Connect fails the task itself when the broker rejects a record, and a source cannot add to its words. */
    private static final String TOO_LARGE = RecordTooLargeException.class.getName();

    private static final String TOO_LARGE_REMEDY =
            "\nRemedy: raise the topic's max.message.bytes and the source's " + SourceOptions.MAX_REQUEST_SIZE
                    + ", and restart the task. The worker's log names the table and the topic.";

    private StackTraces() {}

    /** Twinrow's own message, which names the remedy; failing that, each distinct message from the outside in. */
    static String cause(String trace) {
        List<String> messages = new ArrayList<>();
        for (String exception : CAUSED_BY.split(FRAMES.matcher(trace).replaceAll(""), -1)) {
            if (exception.startsWith(OURS)) {
                return exception.substring(OURS.length()).strip();
            }
            String message = CLASS_NAME.matcher(exception).replaceFirst("").strip();
            if (CONNECTS_WRAPPERS.stream().noneMatch(message::startsWith)
                    && messages.stream().noneMatch(earlier -> earlier.contains(message))) {
                messages.add(message);
            }
        }
        return String.join("\nCaused by: ", messages) + (trace.contains(TOO_LARGE) ? TOO_LARGE_REMEDY : "");
    }
}

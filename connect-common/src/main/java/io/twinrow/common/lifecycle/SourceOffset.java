package io.twinrow.common.lifecycle;

import io.twinrow.common.Pairs;
import io.twinrow.common.ReplicationException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A source's one Connect offset: all its state, so that the parts are always stored together.
 *
 * @param timeMs the source's time up to which its log has been read; 0 if unknown
 * @param notes what operators should know, such as whom a copy waits for
 * @param own the place in the log, and whatever else only this kind of source understands, under names of its choice
 */
public record SourceOffset(long timeMs, List<String> notes, Map<String, String> own, List<TableProgress> tables) {
    public static final String SPLIT_TABLES = "split the tables among several connectors with table.include.list";

    private static final int MOST_TABLES = 10_000;

    /** Kafka's 1 MiB, less room for the record's key and framing. */
    private static final int MOST_CHARACTERS = (1 << 20) - 1024;

    private static final String FORMAT = "format";
    private static final String CURRENT = "2";
    private static final String TIME = "time.ms";
    private static final String NOTE = "note.";
    private static final String PAGE = "tables.";

    /** Whether {@link #parse} reads it. Each source reads its own earlier formats. */
    public static boolean isCurrent(Map<String, ?> offset) {
        return CURRENT.equals(String.valueOf(offset.get(FORMAT)));
    }

    /** Throws {@link IllegalArgumentException} if the offset is damaged or of another format. */
    public static SourceOffset parse(Map<String, ?> offset) {
        if (!isCurrent(offset)) {
            throw new IllegalArgumentException("this release does not know its format " + offset.get(FORMAT));
        }
        Map<String, String> rest = new LinkedHashMap<>();
        offset.forEach((name, value) -> rest.put(name, String.valueOf(value)));
        List<String> pages = takeList(rest, PAGE);
        if (pages.size() != Integer.parseInt(Pairs.required(rest, PAGE + "pages"))) {
            throw new IllegalArgumentException("some of its tables are missing");
        }
        List<String> notes = takeList(rest, NOTE);
        long timeMs = Long.parseLong(rest.getOrDefault(TIME, "0"));
        rest.keySet().removeAll(Set.of(FORMAT, TIME, PAGE + "pages"));
        return new SourceOffset(
                timeMs,
                notes,
                rest,
                pages.stream().flatMap(page -> TablePages.read(page).stream()).toList());
    }

    /** The offset as things stand. It is cheap enough to make for each batch. */
    public static Map<String, Object> write(
            long timeMs, List<String> notes, Map<String, String> own, Progress progress) {
        Map<String, Object> offset = new LinkedHashMap<>();
        offset.put(FORMAT, CURRENT);
        offset.putAll(own);
        offset.put(TIME, timeMs);
        putList(offset, NOTE, notes);
        List<String> pages = progress.encodedPages();
        offset.put(PAGE + "pages", Integer.toString(pages.size()));
        putList(offset, PAGE, pages);
        if (offset.entrySet().stream().mapToInt(SourceOffset::lengthInJson).sum() > MOST_CHARACTERS) {
            throw new ReplicationException(
                    "The source's offset",
                    "what it keeps of " + progress.all().size()
                            + " tables and their partitions would not fit one Kafka record, so Connect could not store it",
                    SPLIT_TABLES);
        }
        return offset;
    }

    public static Optional<String> whyTooMany(long tables) {
        return tables > MOST_TABLES
                ? Optional.of("it selects " + tables + " tables, and one connector takes " + MOST_TABLES)
                : Optional.empty();
    }

    private static int lengthInJson(Map.Entry<String, Object> field) {
        return field.getKey().length() + field.getValue().toString().length() + "\"\":\"\",".length();
    }

    private static List<String> takeList(Map<String, String> fields, String prefix) {
        List<String> items = new ArrayList<>();
        for (String item = fields.remove(prefix + 0); item != null; item = fields.remove(prefix + items.size())) {
            items.add(item);
        }
        return items;
    }

    private static void putList(Map<String, Object> offset, String prefix, List<String> items) {
        for (int i = 0; i < items.size(); i++) {
            offset.put(prefix + i, items.get(i));
        }
    }
}

package io.twinrow.common.source;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.notice.Notice;
import io.twinrow.common.position.Position;
import io.twinrow.common.record.RecordParts;
import io.twinrow.common.record.RecordWriter;
import io.twinrow.common.screen.Screen;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes a source's changes, one transaction or copy at a time, and puts their records in the {@link Outbox}. It filters
 * and masks rows, splits key changes, adds tombstones, and flags each topic's last record. Not thread-safe.
 */
public final class Emitter {
    /** Characters that one transaction may hold back for tables whose sinks do not need the flag. */
    private static final long HELD_LIMIT = 8 << 20;

    private static final long NOTICE_WEIGHT = 2000;

    private final SourceOptions options;
    private final SourceId source;
    private final Topics topics;
    private final Outbox outbox;
    private final SourceMetrics metrics;
    private final Map<TableId, TableEmitter> tables = new HashMap<>();
    private final Map<TableId, Screen> screens = new HashMap<>();

    private record Held(TableEmitter table, Change change, long length) {}

    public Emitter(SourceOptions options, SourceId source, Topics topics, Outbox outbox, SourceMetrics metrics) {
        this.options = options;
        this.source = source;
        this.topics = topics;
        this.outbox = outbox;
        this.metrics = metrics;
    }

    /** Opens a transaction or a copy. Several may be open, for different topics. One that is never ended is dropped. */
    public Transaction begin() {
        return new Transaction();
    }

    /**
     * Sends a notice, which leaves the outbox once Kafka has every change before it. No open transaction may hold back a
     * change of its topic.
     *
     * @param layout the table's, if it is known
     */
    public void tell(Notice notice, @Nullable Layout layout) {
        RecordParts parts = RecordWriter.write(
                notice.describing(options.transformsRows() ? null : masked(notice.columns())),
                source,
                options.isPacked() ? null : masked(layout),
                options.fieldNames());
        TableId doubtful = notice.removed() == null ? null : notice.table();
        outbox.packer().flush();
        outbox.add(Outgoing.of(topics.of(notice.table()), 0, parts, NOTICE_WEIGHT, doubtful));
    }

    private @Nullable Layout masked(@Nullable Layout layout) {
        return layout == null ? null : options.screening().layoutOf(layout);
    }

    private @Nullable Change screened(Change change) {
        if (options.screening().isEmpty()) {
            return change;
        }
        Screen screen = screens.get(change.layout().table());
        if (screen == null || !screen.serves(change.layout())) {
            screen = new Screen(options.screening(), change.layout());
            screens.put(change.layout().table(), screen);
        }
        return screen.pass(change);
    }

    private TableEmitter emitterOf(Layout layout) {
        TableEmitter table = tables.get(layout.table());
        if (table == null || !table.serves(layout)) {
            table = new TableEmitter(options, source, layout, topics.of(layout.table()), outbox);
            tables.put(layout.table(), table);
        }
        return table;
    }

    /** Holds back each topic's latest change until it is known whether another follows. */
    public final class Transaction {
        private final Map<String, Held> held = new LinkedHashMap<>();
        private long heldLength;

        private Transaction() {}

        /** Leave the next ordinal free after an update: if it changes the key, its second half takes that. */
        public void add(Change change) {
            Change passed = screened(change);
            if (passed != null) {
                hold(passed);
            }
        }

        /** Has notices told in the change's topic first, unless a filter leaves nothing of the change. */
        public void addAfter(Runnable notices, Change change) {
            Change passed = screened(change);
            if (passed != null) {
                release(change.layout().table());
                notices.run();
                hold(passed);
            }
        }

        private void hold(Change change) {
            TableEmitter table = emitterOf(change.layout());
            long length = change.length();
            table.checkSize(change, length);
            metrics.sent(change.operation());
            Held earlier = held.remove(table.topic());
            if (earlier != null) {
                heldLength -= earlier.length();
                earlier.table().emit(earlier.change(), false);
            }
            if (heldLength + length > HELD_LIMIT && !change.layout().wholeTransactions()) {
                table.emit(change, false);
            } else {
                heldLength += length;
                held.put(table.topic(), new Held(table, change, length));
            }
        }

        /** The changes that were added but are not yet in the outbox. No offset may cover them. */
        public List<Position> held() {
            return held.values().stream().map(one -> one.change().position()).toList();
        }

        /** Lets go of what is held back in a table's topic, for a notice to follow. The topic's last change must be yet to come. */
        public void release(TableId table) {
            Held one = held.remove(topics.of(table));
            if (one != null) {
                heldLength -= one.length();
                one.table().emit(one.change(), false);
            }
        }

        public void end() {
            for (Held one : held.values()) {
                one.table().emit(one.change(), true);
            }
            held.clear();
            heldLength = 0;
        }
    }
}

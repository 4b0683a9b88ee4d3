package io.twinrow.jdbc.rig;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.OtherHalf;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.notice.Notice;
import io.twinrow.common.notice.Slice;
import io.twinrow.common.notice.TableState;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.LogPoint;
import io.twinrow.common.position.Position;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.Key;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.common.value.Scalar;
import io.twinrow.common.value.ValueType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends one table's changes as a source would. A row is written as {@code 1|a|NULL}, with {@code ?} for unsent. */
public final class Feed {
    private static final AtomicLong LOG = new AtomicLong(100);

    private final Topics topics;
    private final SourceId source;
    private final List<Runnable> sent = new ArrayList<>();
    private Layout layout;
    private String topic;
    private String origin;
    private Epoch epoch = Epoch.NONE;
    private long generation = 1;
    private boolean ends = true;
    private boolean formatOne;
    private boolean loose;

    /** Columns are given as {@code "id integer not null"}, and numbered in order. */
    public Feed(Topics topics, String source, TableId table, Key key, String... columns) {
        this.topics = topics;
        this.source = new SourceId("test", source, "db");
        origin = source;
        topic = source + '.' + table.name();
        layout = Layout.withFullImage(
                table,
                IntStream.range(0, columns.length)
                        .mapToObj(i -> column(i + 1, columns[i]))
                        .toList(),
                key);
    }

    /** Reads {@code name type [not null] [= fill]}. */
    public static Column column(int number, String definition) {
        String[] withFill = definition.split(" = ", 2);
        String[] parts = withFill[0].replace(" not null", "").split(" ", 2);
        ValueType type =
                switch (parts[1]) {
                    case "integer" -> Scalar.INT32;
                    case "bigint" -> Scalar.INT64;
                    case "boolean" -> Scalar.BOOLEAN;
                    default -> Scalar.TEXT;
                };
        return new Column(
                parts[0],
                number,
                type,
                parts[1].replace("varchar", "character varying"),
                !withFill[0].endsWith(" not null"),
                withFill.length > 1 ? withFill[1] : null);
    }

    public static Row row(String text) {
        String[] texts = text.split("\\|", -1);
        @Nullable String[] values = new String[texts.length];
        var unsent = new BitSet();
        for (int i = 0; i < values.length; i++) {
            unsent.set(i, texts[i].equals("?"));
            values[i] = texts[i].equals("NULL") ? null : texts[i];
        }
        return Row.partial(values, unsent);
    }

    /** As under PostgreSQL's default replica identity. */
    public Feed keyImageOnly() {
        layout = new Layout(
                layout.table(), layout.columns(), layout.key(), layout.key().columns(), layout.wholeTransactions());
        return this;
    }

    /** As under {@code topic.layout=single}. */
    public Feed inSingleTopic() {
        layout = new Layout(layout.table(), layout.columns(), layout.key(), layout.oldImage(), true);
        topic = source.name() + ".changes";
        return this;
    }

    public Feed alter(Key key, Column... columns) {
        layout = Layout.withFullImage(layout.table(), List.of(columns), key);
        return this;
    }

    public Feed origin(String name) {
        origin = name;
        return this;
    }

    public Feed generation(long number) {
        generation = number;
        return this;
    }

    /** Whether each change from now on ends its transaction. */
    public Feed ending(boolean yes) {
        ends = yes;
        return this;
    }

    /** As the first release sent them: with no notices. */
    public Feed inFormatOne() {
        formatOne = true;
        return this;
    }

    /** Whether each change from now on says nothing of what the target holds. */
    public Feed loose(boolean yes) {
        loose = yes;
        return this;
    }

    public Feed copy(Epoch.Cause cause, String... rows) {
        beginCopy(cause, rows);
        return formatOne ? this : tell(TableState.STREAMING);
    }

    public Feed beginCopy(Epoch.Cause cause, String... rows) {
        LogPoint point = nextPoint();
        epoch = new Epoch(cause, point.copied(0), epoch.truncated(), null, !formatOne);
        if (cause != Epoch.Cause.FIRST_COPY || rows.length == 0) {
            send(Operation.TRUNCATE, null, null, provenance(point.copied(0), epoch));
        }
        return chunk(point, rows);
    }

    /** After all that has been sent. */
    public Position now() {
        return nextPoint().changed(0);
    }

    public Feed chunk(String... rows) {
        return chunk(nextPoint(), rows);
    }

    private Feed chunk(LogPoint point, String... rows) {
        for (int i = 0; i < rows.length; i++) {
            send(Operation.READ, null, row(rows[i]), provenance(point.copied(i + 1), epoch));
        }
        return this;
    }

    public Feed tell(TableState state) {
        return tell(state, notice -> notice);
    }

    public Feed tell(TableState state, UnaryOperator<Notice> more) {
        Notice notice = more.apply(Notice.of(
                source.name(), layout.table(), nextPoint().changed(0), epoch, System.currentTimeMillis(), state));
        epoch = notice.epoch();
        Layout then = layout;
        return send(() -> topics.tell(topic, notice, source, then));
    }

    public Feed removePartition(Slice.Condition... conditions) {
        return tell(TableState.STREAMING, notice -> notice.removing(new Slice(List.of(conditions))));
    }

    public Feed insert(String... rows) {
        for (String row : rows) {
            send(Operation.CREATE, null, row(row), provenance(nextPoint().changed(0), epoch));
        }
        return this;
    }

    /** A change of the key goes as two halves. */
    public Feed update(String from, String to) {
        Row before = row(from);
        Row after = row(to);
        int[] key = layout.keyIndexes();
        LogPoint point = nextPoint();
        if (before.project(key).equals(after.project(key))) {
            return send(
                    Operation.UPDATE,
                    layout.hasFullOldImage() ? before : null,
                    after,
                    provenance(point.changed(0), epoch));
        }
        boolean unsent = !after.isComplete();
        send(
                Operation.DELETE,
                before,
                null,
                Provenance.of(source, origin, point.changed(0), epoch, 0)
                        .withOtherHalf(new OtherHalf(point.changed(1), unsent)));
        return send(
                Operation.CREATE,
                null,
                after,
                provenance(point.changed(1), epoch).withOtherHalf(new OtherHalf(point.changed(0), unsent)));
    }

    public Feed delete(String row) {
        return send(Operation.DELETE, row(row), null, provenance(nextPoint().changed(0), epoch));
    }

    /** A delete between an interrupted copy and its retry. */
    public Feed deleteInterrupted(String row) {
        return send(Operation.DELETE, row(row), null, provenance(nextPoint().changed(0), Epoch.INTERRUPTED));
    }

    public Feed truncate() {
        Position position = nextPoint().changed(0);
        epoch = Epoch.truncatedAt(position);
        return send(Operation.TRUNCATE, null, null, provenance(position, epoch));
    }

    /** Sends the last changes again, as a restarted source does. */
    public Feed replay(int count) {
        sent.subList(Math.max(0, sent.size() - count), sent.size()).forEach(Runnable::run);
        return this;
    }

    private Feed send(Operation operation, @Nullable Row before, @Nullable Row after, Provenance provenance) {
        var change = new Change(layout, operation, before, after, loose ? provenance.loose() : provenance);
        return send(() -> topics.send(topic, change));
    }

    private Feed send(Runnable sending) {
        sent.add(sending);
        sending.run();
        return this;
    }

    private Provenance provenance(Position position, Epoch of) {
        Provenance provenance = Provenance.of(source, origin, position, of, System.currentTimeMillis());
        return ends ? provenance.endingTransaction() : provenance;
    }

    private LogPoint nextPoint() {
        return LogPoint.of(generation, LOG.incrementAndGet());
    }
}

package io.twinrow.common.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.OtherHalf;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.notice.NewPartition;
import io.twinrow.common.notice.Notice;
import io.twinrow.common.notice.Slice;
import io.twinrow.common.notice.TableState;
import io.twinrow.common.packed.Unpacker;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.LogPoint;
import io.twinrow.common.position.Position;
import io.twinrow.common.record.RecordReader;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.Key;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.common.value.Scalar;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EmitterTest {
    private static final SourceId SOURCE = new SourceId("test", "p", "db");
    private static final Layout A = layout("a");
    private static final Layout B = layout("b");

    private Outbox outbox;
    private Emitter emitter;
    private Emitter.Transaction transaction;
    private long ordinal;

    @BeforeEach
    void open() {
        open("skipped.operations", "none");
    }

    @Test
    void flagsEachTopicsLastRecordAndOnlyTheBatchsLastCarriesTheNewOffset() {
        insert(A, "1");
        insert(B, "2");
        insert(A, "3");
        assertThat(transaction.held()).extracting(Position::ordinal).containsExactly(2L, 4L);
        transaction.end();
        List<SourceRecord> batch = take();

        assertThat(batch).extracting(EmitterTest::describe).containsExactly("p.s.a c", "p.s.b c end", "p.s.a c end");
        assertThat(batch)
                .extracting(record -> (Object) record.sourceOffset().get("at"))
                .containsExactly(0L, 0L, 6L);
    }

    @Test
    void aKeyChangeIsADeleteATombstoneAndACreateEvenWhereDeletesAreSkipped() {
        open("skipped.operations", "c,d");
        add(A, Operation.UPDATE, Row.of("1", "big"), Row.of("2", "").only(new int[] {0}));

        transaction.end();
        List<SourceRecord> batch = take();
        Change delete = new RecordReader().read(batch.get(0));
        Change create = new RecordReader().read(batch.get(2));

        assertThat(batch)
                .extracting(EmitterTest::describe)
                .containsExactly("p.s.a d", "p.s.a tombstone", "p.s.a c end");
        assertThat(batch.get(1).key()).isEqualTo(batch.get(0).key());
        assertThat(delete.provenance().otherHalf()).isEqualTo(new OtherHalf(create.position(), false));
        assertThat(create.provenance().otherHalf()).isEqualTo(new OtherHalf(delete.position(), false));
        assertThat(create.after()).isEqualTo(Row.of("2", "big"));
    }

    @Test
    void tombstonesCanBeTurnedOff() {
        open("tombstones.on.delete", "false");
        add(A, Operation.DELETE, Row.of("1", "a"), null);
        transaction.end();

        assertThat(take()).extracting(EmitterTest::describe).containsExactly("p.s.a d end");
    }

    @Test
    void nothingFollowsALargeRecordUntilItIsAcknowledged() {
        insert(A, "small");
        insert(A, "x".repeat(100_000));
        insert(A, "small");
        transaction.end();

        List<SourceRecord> first = take();
        assertThat(first).hasSize(2);
        outbox.acknowledged(first.get(0));
        assertThat(outbox.hasRoom()).isFalse();
        assertThat(take()).isEmpty();

        outbox.acknowledged(first.get(1));
        assertThat(take()).extracting(EmitterTest::describe).containsExactly("p.s.a c end");
    }

    @Test
    void aMiddlingRecordIsDoubtedOnlyWhileItIsTheLongest() {
        IntStream.range(0, 4).forEach(i -> insert(A, "x".repeat(10_000)));
        transaction.end();

        assertThat(take()).hasSize(1).first().satisfies(outbox::acknowledged);
        assertThat(take()).hasSize(3);
    }

    @Test
    void largeRowsWaitForEachOtherOnlyIfEscapingCouldTakeThemPastKafkasLimit() {
        Stream.of("x", "y", "z", "\u0001", "x").forEach(character -> insert(A, character.repeat(100_000)));
        transaction.end();

        assertThat(take()).hasSize(1).first().satisfies(outbox::acknowledged);
        assertThat(take()).hasSize(3).allSatisfy(outbox::acknowledged);
        assertThat(take()).hasSize(1);
    }

    @Test
    void whatKafkaHasNotAcknowledgedIsBoundedInBytes() {
        long characters = 0;
        for (int i = 0; i < 100_000 && outbox.hasRoom(); i++) {
            insert(A, "x".repeat(4000));
            characters += 4000L * take().size();
        }
        assertThat(characters).isBetween(1L << 20, 32L << 20);
    }

    @Test
    void refusesARowAboveTheLimit() {
        String part = "x".repeat(1 << 20);
        Layout wide = Layout.withFullImage(
                new TableId("s", "wide"),
                IntStream.range(0, 129)
                        .mapToObj(i -> new Column("c" + i, i, Scalar.TEXT, "text", true))
                        .toList(),
                Key.WHOLE_ROW);
        Row row = Row.of(Collections.nCopies(129, part).toArray(String[]::new));

        assertThatThrownBy(() -> add(wide, Operation.CREATE, null, row))
                .hasMessageContainingAll("s.wide", "128 MiB", "column.exclude.list");
    }

    private void open(String option, String value) {
        SourceOptions options = SourceOptionsTest.options(
                option, value, "heartbeat.interval.ms", "3600000", "producer.max.request.size", "100000000");
        outbox = new Outbox(options, Map.of("at", 0L));
        emitter = new Emitter(options, SOURCE, new Topics(options), outbox, new SourceMetrics());
        transaction = emitter.begin();
        assertThat(take())
                .singleElement()
                .satisfies(outbox::acknowledged)
                .extracting(SourceRecord::topic)
                .isEqualTo("__twinrow.p.heartbeat");
    }

    @Test
    void aNoticeIsATombstoneThatLeavesOnceKafkaHasEveryChangeBeforeIt() {
        insert(A, "1");
        transaction.end();
        LogPoint point = LogPoint.of(1, 1);
        Notice notice = Notice.of(
                        "p",
                        A.table(),
                        point.changed(9),
                        Epoch.NONE.copiedAt(point, Epoch.Cause.RECOPY),
                        7,
                        TableState.STREAMING)
                .because("a=b & 100%")
                .removing(
                        new Slice(List.of(new Slice.Range(1, null, "5"), new Slice.OneOf(2, List.of("", "x&y"), true))))
                .adding(new NewPartition(A.table(), B.table(), "FOR VALUES IN ('=')"));
        emitter.tell(notice, A);

        List<SourceRecord> changes = take();
        assertThat(changes).extracting(EmitterTest::describe).containsExactly("p.s.a c end");
        assertThat(take()).isEmpty();
        changes.forEach(outbox::acknowledged);

        assertThat(take()).singleElement().satisfies(record -> {
            assertThat(record.value()).isNull();
            assertThat(record.kafkaPartition()).isZero();
            assertThat(record.keySchema()).isEqualTo(changes.get(0).keySchema());
            assertThat(((Struct) record.key()).get("id")).isNull();
            assertThat(RecordReader.notice(record)).isEqualTo(notice);
        });
    }

    @Test
    void packedChangesLeaveWithTheNextPollAndALargeRowInPiecesThatKafkaTakes() {
        open("record.format", "packed");
        insert(A, "1");
        insert(A, "x".repeat(3 << 20));
        transaction.end();
        var unpacker = new Unpacker(new Unpacker.Tables());
        List<Change> changes = new ArrayList<>();
        while (!outbox.isEmpty()) {
            for (SourceRecord record : take()) {
                outbox.acknowledged(record);
                assertThat((byte[]) record.value()).hasSizeLessThan(600_000);
                unpacker.add((byte[]) record.value(), 0).ifPresent(pack -> changes.addAll(pack.changes()));
            }
        }
        assertThat(changes)
                .extracting(change -> change.newImage().get(1).length())
                .containsExactly(1, 3 << 20);

        insert(B, "lone");
        transaction.end();
        assertThat(take())
                .singleElement()
                .extracting(record -> record.sourceOffset().get("at"))
                .isEqualTo(ordinal);
    }

    private List<SourceRecord> take() {
        return outbox.take(() -> Map.of("at", ordinal));
    }

    private void insert(Layout layout, String value) {
        add(layout, Operation.CREATE, null, Row.of("1", value));
    }

    private void add(Layout layout, Operation operation, Row before, Row after) {
        transaction.add(new Change(
                layout,
                operation,
                before,
                after,
                Provenance.of(SOURCE, "p", LogPoint.of(1, 1).changed(ordinal), Epoch.NONE, 0)));
        ordinal += 2;
    }

    private static String describe(SourceRecord record) {
        if (record.value() == null) {
            return record.topic() + " tombstone";
        }
        Change change = new RecordReader().read(record);
        return record.topic()
                + ' '
                + change.operation().code()
                + (change.provenance().endsTransaction() ? " end" : "");
    }

    private static Layout layout(String name) {
        List<Column> columns = List.of(
                new Column("id", 1, Scalar.INT32, "integer", false), new Column("v", 2, Scalar.TEXT, "text", true));
        return Layout.withFullImage(new TableId("s", name), columns, Key.unique(List.of("id")));
    }
}

package io.twinrow.common.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.OtherHalf;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.LogPoint;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.Key;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.common.value.ArrayOf;
import io.twinrow.common.value.ArrayText;
import io.twinrow.common.value.FixedDecimal;
import io.twinrow.common.value.NumberText;
import io.twinrow.common.value.Scalar;
import io.twinrow.common.value.TimeText;
import io.twinrow.common.value.ValueType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Changes through Kafka's own converters at their defaults. */
class RecordRoundTripTest {
    private static final SourceId SOURCE = new SourceId("test", "shop", "db");
    private static final Provenance PROVENANCE =
            Provenance.of(SOURCE, "shop", LogPoint.of(1, 2).changed(4), Epoch.NONE, 5);

    private final JsonConverter json = new JsonConverter();

    record Value(ValueType type, String text) {}

    RecordRoundTripTest() {
        json.configure(Map.of(), false);
    }

    @Property(tries = 2000, seed = "1")
    void everyValueKeepsItsText(@ForAll("values") Value value) {
        Layout layout = Layout.withFullImage(
                new TableId("s", "t"), List.of(new Column("v", 1, value.type(), "any", true)), Key.WHOLE_ROW);
        var change = new Change(layout, Operation.UPDATE, Row.of(value.text()), Row.of((String) null), PROVENANCE);

        assertThat(roundTrip(change, FieldNames.NONE)).isEqualTo(change);
    }

    @Provide
    Arbitrary<Value> values() {
        Arbitrary<Long> micros = Arbitraries.longs().between(-210_000_000_000_000_000L, 9_000_000_000_000_000_000L);
        Arbitrary<BigDecimal> decimals = Arbitraries.bigIntegers()
                .flatMap(digits -> Arbitraries.integers().between(0, 30).map(scale -> new BigDecimal(digits, scale)));
        Arbitrary<Value> scalars = Arbitraries.oneOf(List.of(
                Arbitraries.longs().map(number -> new Value(Scalar.INT64, number.toString())),
                Arbitraries.longs()
                        .map(bits -> new Value(
                                Scalar.FLOAT64,
                                NumberText.ofDouble(Double.longBitsToDouble(bits * 0x9E3779B97F4A7C15L)))),
                Arbitraries.integers()
                        .map(bits ->
                                new Value(Scalar.FLOAT32, NumberText.ofFloat(Float.intBitsToFloat(bits * 0x9E3779B9)))),
                Arbitraries.of("NaN", "-Infinity", "-0").map(text -> new Value(Scalar.FLOAT64, text)),
                decimals.map(number -> new Value(Scalar.VARIABLE_DECIMAL, number.toPlainString())),
                decimals.map(number -> new Value(new FixedDecimal(100, number.scale()), number.toPlainString())),
                Arbitraries.bytes()
                        .array(byte[].class)
                        .ofMaxSize(8)
                        .map(bytes ->
                                new Value(Scalar.BYTES, "\\x" + HexFormat.of().formatHex(bytes))),
                Arbitraries.integers()
                        .between(-2_440_000, 9_000_000)
                        .map(day -> new Value(Scalar.DATE, TimeText.ofDate(LocalDate.ofEpochDay(day)))),
                Arbitraries.longs()
                        .between(0, 86_400_000_000L)
                        .map(time -> new Value(Scalar.TIME, TimeText.ofTime(time * 1000))),
                micros.map(time -> new Value(Scalar.TIMESTAMP, TimeText.ofEpochMicros(time))),
                micros.map(time -> new Value(
                        Scalar.ZONED_TIMESTAMP, TimeText.ofEpochMicros(time).replaceFirst("( BC)?$", "+00$1"))),
                Arbitraries.strings()
                        .withChars("{},\"\\ NUL\n&=%é")
                        .ofMaxLength(5)
                        .map(text -> new Value(Scalar.TEXT, text))));
        return Arbitraries.oneOf(List.of(
                scalars,
                scalars.map(
                        one -> new Value(new ArrayOf(one.type()), ArrayText.format(Arrays.asList(one.text(), null))))));
    }

    @ParameterizedTest
    @EnumSource(FieldNames.class)
    void theLayoutTheProvenanceAndUnsentValuesSurvive(FieldNames names) {
        List<Column> columns = List.of(
                new Column("1 \"x\"", 1, Scalar.INT32, "integer", false),
                new Column("a&b=c", 3, Scalar.TEXT, "text", true, "fill=%"),
                new Column("表", 4, Scalar.FLOAT64, "double precision", true));
        var layout = new Layout(
                new TableId("my.schema", "t t", "M1"),
                columns,
                Key.logical(List.of("表", "1 \"x\"")),
                List.of("1 \"x\"", "表"),
                true);
        Epoch epoch = Epoch.truncatedAt(LogPoint.of(1, 1).changed(0)).copiedAt(LogPoint.of(1, 2), Epoch.Cause.RETRY);
        Provenance provenance = new Provenance(
                SOURCE,
                "east-1.a",
                PROVENANCE.position(),
                epoch,
                5,
                true,
                new OtherHalf(PROVENANCE.position().next(), true),
                Map.of(HeaderNames.RRN, "4294967288"));
        int[] sent = {0, 2};
        var change = new Change(
                layout,
                Operation.UPDATE,
                Row.of("1", "", "NaN").only(sent),
                Row.of("2", "", "-0").only(sent),
                provenance);

        assertThat(roundTrip(change, names)).isEqualTo(change);
    }

    @Test
    void aRecordWithoutItsSchemaOrItsHeadersNamesTheRemedy() {
        Layout layout = Layout.withFullImage(
                new TableId("s", "t"), List.of(new Column("v", 1, Scalar.TEXT, "text", true)), Key.WHOLE_ROW);
        RecordParts parts = new RecordWriter(SOURCE, layout, FieldNames.NONE)
                .write(new Change(layout, Operation.TRUNCATE, null, null, PROVENANCE));

        assertThatThrownBy(() -> new RecordReader().read(new SinkRecord("t", 0, null, null, null, Map.of(), 0)))
                .hasMessageContaining("schemas.enable=true");
        assertThatThrownBy(() -> new RecordReader()
                        .read(new SinkRecord("t", 0, null, null, parts.valueSchema(), parts.value(), 0)))
                .hasMessageContaining(HeaderNames.POSITION);
    }

    private Change roundTrip(Change change, FieldNames names) {
        RecordParts parts = new RecordWriter(SOURCE, change.layout(), names).write(change);
        // The writer does not ask Connect to.
        ((Struct) parts.value()).validate();
        SchemaAndValue value = json.toConnectData("t", json.fromConnectData("t", parts.valueSchema(), parts.value()));
        var converter = new SimpleHeaderConverter();
        var headers = new ConnectHeaders();
        parts.headers()
                .forEach(header -> headers.add(
                        header.key(),
                        converter.toConnectHeader(
                                "t",
                                header.key(),
                                converter.fromConnectHeader("t", header.key(), header.schema(), header.value()))));
        return new RecordReader()
                .read(new SinkRecord("t", 0, null, null, value.schema(), value.value(), 0, null, null, headers));
    }
}

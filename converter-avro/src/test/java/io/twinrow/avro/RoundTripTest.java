package io.twinrow.avro;

import static io.twinrow.avro.Samples.TOPIC;
import static io.twinrow.avro.Samples.converter;
import static io.twinrow.avro.Samples.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.change.Change;
import io.twinrow.common.record.RecordParts;
import io.twinrow.common.record.RecordReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RoundTripTest {

    static Stream<Arguments> connectValues() {
        Schema point = SchemaBuilder.struct()
                .name("geo.Point")
                .field("x", Schema.INT8_SCHEMA)
                .build();
        Schema otherPoint = SchemaBuilder.struct()
                .name("geo.Point")
                .field("y", Schema.STRING_SCHEMA)
                .build();
        Schema unnamed = SchemaBuilder.struct()
                .field("a", point)
                .field("b", otherPoint)
                .field("c", point)
                .build();
        Schema described = SchemaBuilder.string()
                .name("my.Text")
                .version(3)
                .doc("Words")
                .parameter("z", "1")
                .parameter("a", "2")
                .build();
        Schema oddName =
                SchemaBuilder.struct().name("my-shop.LIB#..int").optional().build();
        Struct origin = new Struct(point).put("x", (byte) -128);
        return Stream.of(
                Arguments.of(Schema.INT8_SCHEMA, Byte.MAX_VALUE),
                Arguments.of(Schema.OPTIONAL_INT16_SCHEMA, Short.MIN_VALUE),
                Arguments.of(Schema.FLOAT32_SCHEMA, Float.NaN),
                Arguments.of(Schema.FLOAT64_SCHEMA, -0.0),
                Arguments.of(Schema.BYTES_SCHEMA, new byte[] {0, -1}),
                Arguments.of(Schema.OPTIONAL_BYTES_SCHEMA, new byte[0]),
                Arguments.of(described, "text"),
                Arguments.of(Decimal.schema(2), new BigDecimal("-12.30")),
                Arguments.of(Decimal.schema(-3), new BigDecimal("12E+3")),
                Arguments.of(
                        Decimal.builder(5)
                                .parameter("connect.decimal.precision", "2")
                                .build(),
                        new BigDecimal("0.00012")),
                Arguments.of(Date.SCHEMA, Date.toLogical(Date.SCHEMA, -5)),
                Arguments.of(Time.SCHEMA, Time.toLogical(Time.SCHEMA, 86_399_999)),
                Arguments.of(Timestamp.SCHEMA, Timestamp.toLogical(Timestamp.SCHEMA, -1)),
                Arguments.of(SchemaBuilder.array(Schema.OPTIONAL_STRING_SCHEMA).build(), Arrays.asList("a", null)),
                Arguments.of(SchemaBuilder.map(Schema.STRING_SCHEMA, point).build(), Map.of("b", origin, "a", origin)),
                Arguments.of(SchemaBuilder.map(point, Schema.INT32_SCHEMA).build(), Map.of(origin, 1)),
                Arguments.of(
                        SchemaBuilder.map(Schema.OPTIONAL_STRING_SCHEMA, described)
                                .build(),
                        Collections.singletonMap(null, "x")),
                Arguments.of(oddName, new Struct(oddName)),
                Arguments.of(
                        unnamed,
                        new Struct(unnamed)
                                .put("a", origin)
                                .put("b", new Struct(otherPoint).put("y", ""))
                                .put("c", origin)));
    }

    @ParameterizedTest
    @MethodSource("connectValues")
    void everyKindOfConnectValueComesBackInBothForms(Schema schema, Object value) throws IOException {
        try (var registry = new StandInRegistry()) {
            for (String url : List.of("", registry.url())) {
                byte[] message = converter("schema.registry.url", url).fromConnectData(TOPIC, schema, value);
                SchemaAndValue read = converter("schema.registry.url", url).toConnectData(TOPIC, message);
                ConnectSchema.validateValue(read.schema(), read.value());

                assertThat(read.schema()).isEqualTo(schema);
                assertThat(read.value()).isEqualTo(value);
            }
        }
    }

    @Test
    void changesComeBackWithTheirLayoutAndTheOrderOfTheirParameters() {
        for (Change change : Samples.updates(Samples.everyType("orders", 100))) {
            RecordParts parts = Samples.record(change);
            SchemaAndValue read = converter().toConnectData(TOPIC, write(converter(), parts.value()));
            ConnectSchema.validateValue(read.schema(), read.value());

            var record =
                    new SinkRecord(TOPIC, 0, null, null, read.schema(), read.value(), 0, null, null, parts.headers());
            assertThat(new RecordReader().read(record)).isEqualTo(change);
            assertThat(read.schema()).isEqualTo(parts.valueSchema());
            assertThat(read.schema().parameters())
                    .containsExactlyEntriesOf(parts.valueSchema().parameters());
        }
    }

    @Test
    void aSchemaSeenBeforeGivesTheSameInstanceWhateverCameBetween() {
        AvroConverter reader = converter();
        List<Schema> read = Stream.of("a", "b", "a", "b")
                .map(table -> reader.toConnectData(
                                TOPIC,
                                write(converter(), Samples.record(table, 3).value()))
                        .schema())
                .toList();

        assertThat(read.get(2)).isSameAs(read.get(0)).isNotEqualTo(read.get(1));
        assertThat(read.get(3)).isSameAs(read.get(1));
    }

    @Test
    void theCacheIsBounded() {
        AvroConverter reader = converter("schemas.cache.config", "1");
        List<Schema> read = Stream.of("a", "b", "a")
                .map(table -> reader.toConnectData(
                                TOPIC,
                                write(converter(), Samples.record(table, 3).value()))
                        .schema())
                .toList();

        assertThat(read.get(2)).isEqualTo(read.get(0)).isNotSameAs(read.get(0));
    }

    /** These bytes decide a key's partition, so no release may change them. */
    @Test
    void aKeysBytesAreFixed() {
        byte[] key = write(converter(true), Samples.record("orders", 3).key());

        assertThat(new String(key, StandardCharsets.ISO_8859_1))
                .isEqualTo("Obj\1\2\26avro.schema\374\1"
                        + "{\"type\":\"record\",\"name\":\"Key\",\"namespace\":\"shop.public.orders\","
                        + "\"fields\":[{\"name\":\"c0\",\"type\":[\"null\",\"long\"],\"default\":null}]}"
                        + "\0twinrow.avro.v1.\2\26\2\377\377\377\377\377\377\377\377\377\1twinrow.avro.v1.");
    }

    @Test
    void equalMapsGiveEqualBytes() {
        Schema schema =
                SchemaBuilder.map(Schema.STRING_SCHEMA, Schema.INT32_SCHEMA).build();
        var ascending = new TreeMap<>(Map.of("a", 1, "b", 2));

        assertThat(converter(true).fromConnectData(TOPIC, schema, ascending))
                .isEqualTo(converter(true).fromConnectData(TOPIC, schema, ascending.descendingMap()));
    }

    @Test
    void namesThatAvroForbidsAreEscapedWithoutCollisionsAndComeBack() throws IOException {
        List<String> names = List.of("CUST#", "CUST$", "CUST_u0023", "CUST_", "1st day", "größe", "😀", "plain_1");
        SchemaBuilder builder = SchemaBuilder.struct().name("Row");
        names.forEach(name -> builder.field(name, Schema.STRING_SCHEMA));
        var row = new Struct(builder.build());
        names.forEach(name -> row.put(name, name));

        try (var registry = new StandInRegistry()) {
            AvroConverter converter = converter("schema.registry.url", registry.url());
            SchemaAndValue read = converter.toConnectData(TOPIC, write(converter, row));

            assertThat(read.value()).isEqualTo(row);
            assertThat(read.schema().fields()).extracting(Field::name).isEqualTo(names);
            assertThat(registry.schema(1).getFields())
                    .extracting(org.apache.avro.Schema.Field::name)
                    .containsExactly(
                            "CUST_u0023",
                            "CUST_u0024",
                            "CUST_u005fu0023",
                            "CUST_",
                            "_u0031st_u0020day",
                            "gr_u00f6_u00dfe",
                            "_ud83d_ude00",
                            "plain_1");
        }
    }

    @Test
    void defaultsTravelAndNeverReplaceANull() {
        Schema schema = SchemaBuilder.struct()
                .field(
                        "optional",
                        SchemaBuilder.int16().optional().defaultValue((short) 7).build())
                .field("required", SchemaBuilder.string().defaultValue("none").build())
                .field(
                        "price",
                        Decimal.builder(2)
                                .optional()
                                .defaultValue(new BigDecimal("-1.50"))
                                .build())
                .field("ratio", SchemaBuilder.float32().defaultValue(0.1f).build())
                .field("large", SchemaBuilder.int64().defaultValue(1L).build())
                .field(
                        "day",
                        Date.builder()
                                .defaultValue(Date.toLogical(Date.SCHEMA, 3))
                                .build())
                .field(
                        "tags",
                        SchemaBuilder.array(Schema.STRING_SCHEMA)
                                .defaultValue(List.of())
                                .build())
                .build();

        SchemaAndValue read = converter().toConnectData(TOPIC, write(converter(), new Struct(schema)));

        assertThat(read.schema()).isEqualTo(schema);
        assertThat(((Struct) read.value()).getWithoutDefault("optional")).isNull();
        assertThat(((Struct) read.value()).getWithoutDefault("required")).isEqualTo("none");
    }

    @Test
    void aTombstoneStaysOne() {
        assertThat(converter().fromConnectData(TOPIC, null, null)).isNull();
        assertThat(converter().toConnectData(TOPIC, null)).isEqualTo(SchemaAndValue.NULL);
    }

    static Stream<Arguments> valuesThatWouldBeAltered() {
        Schema row = SchemaBuilder.struct().field("a", Schema.STRING_SCHEMA).build();
        Schema other = SchemaBuilder.struct().field("b", Schema.STRING_SCHEMA).build();
        return Stream.of(
                Arguments.of(null, "text", "has no schema"),
                Arguments.of(row, new Struct(row), "field a: a required value is null"),
                Arguments.of(
                        row, new Struct(row).put("a", "x\uD83D"), "field a: a string holds half of a surrogate pair"),
                Arguments.of(row, new Struct(other).put("b", "x"), "another schema"),
                Arguments.of(Decimal.schema(1), new BigDecimal("1.25"), "scale 2 where its schema says 1"),
                Arguments.of(Schema.INT32_SCHEMA, 1L << 40, "Long"));
    }

    @ParameterizedTest
    @MethodSource("valuesThatWouldBeAltered")
    void refusesAValueThatDoesNotFitItsSchema(Schema schema, Object value, String cause) {
        assertThatThrownBy(() -> converter().fromConnectData(TOPIC, schema, value))
                .isInstanceOf(DataException.class)
                .hasMessageContainingAll(TOPIC, cause);
    }
}

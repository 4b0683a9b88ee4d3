package io.twinrow.avro;

import static io.twinrow.avro.Samples.TOPIC;
import static io.twinrow.avro.Samples.converter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.twinrow.avro.data.Output;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MalformedInputTest {

    static Stream<Arguments> messages() throws IOException {
        String empty = "{'type':'record','name':'Empty','fields':[]}";
        return Stream.of(
                Arguments.of(new byte[0], "neither an Avro container"),
                Arguments.of("{\"a\":1}".getBytes(StandardCharsets.UTF_8), "looks like JSON"),
                Arguments.of(new byte[] {0, 0, 0, 0, 1, 2}, "set value.converter.schema.registry.url"),
                Arguments.of(Samples.container(Samples.avro("'int'"), 1, 2), "a block of 2 values"),
                Arguments.of(container("'string'", Integer.MAX_VALUE), "2147483647 bytes are called for"),
                Arguments.of(container("'bytes'", -1), "cut short or corrupt"),
                Arguments.of(container("'string'", 1, -64, 0), "length does not match"),
                Arguments.of(container("'string'", 2, 64), "not valid UTF-8"),
                Arguments.of(container("'int'", 1L << 31), "outside its type's range"),
                Arguments.of(container("{'type':'int','connect.type':'int8'}", 128), "outside its type's range"),
                Arguments.of(container("['null','int']", 2), "outside its type's range"),
                Arguments.of(container("'boolean'", 1), "neither 0 nor 1"),
                Arguments.of(container("{'type':'fixed','name':'F','size':2000000000}", 0), "bytes are called for"),
                Arguments.of(
                        container(
                                "{'type':'record','name':'R','fields':[{'name':'f','default':'',"
                                        + "'type':{'type':'fixed','name':'F','size':2147483000}}]}",
                                0),
                        "bytes are called for"),
                Arguments.of(container("{'type':'array','items':'null'}", Long.MAX_VALUE), "claims more values"),
                Arguments.of(container("{'type':'array','items':'int'}", Long.MIN_VALUE, 0), "claims more values"),
                Arguments.of(
                        container("{'type':'array','items':" + empty + "}", 2000, 2000, 2000, 0), "claims more values"),
                Arguments.of(
                        container(
                                "{'type':'bytes','logicalType':'decimal','precision':999999999,'scale':999999999}",
                                1,
                                1),
                        "scale"),
                Arguments.of(
                        container("{'type':'record','name':'L','fields':[{'name':'next','type':['null','L']}]}", 0),
                        "contains itself"),
                Arguments.of(container(doubling(40), 0), "more than 100000 types"),
                Arguments.of(
                        container("{'type':'array','items':".repeat(200) + "'int'" + "}".repeat(200), 0),
                        "nests more than"),
                Arguments.of(container("[".repeat(100_000), 0), "nesting depth"),
                Arguments.of(container("{'type':'nonsense'}", 0), "MUST be a primitive type"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("messages")
    void saysWhatIsWrong(byte[] message, String cause) {
        assertThatThrownBy(() -> converter().toConnectData(TOPIC, message))
                .isInstanceOf(DataException.class)
                .hasMessageContainingAll(TOPIC, cause);
    }

    @Test
    void refusesAMessageCutAtAnyPoint() {
        AvroConverter converter = converter();
        byte[] whole = Samples.write(converter, Samples.record("orders", 10).value());

        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> converter.toConnectData(TOPIC, cut)).isInstanceOf(DataException.class);
        }
    }

    @Test
    void damageNeverSpoilsTheNextMessage() {
        AvroConverter converter = converter();
        Struct value = Samples.record("orders", 100).value();
        byte[] whole = Samples.write(converter, value);
        var random = new Random(1);

        int refused = 0;
        for (int round = 0; round < 1000; round++) {
            byte[] damaged = whole.clone();
            damaged[whole.length - 1 - random.nextInt(round % 4 == 0 ? whole.length : 400)] = (byte) random.nextInt();
            Throwable failure = catchThrowable(() -> converter.toConnectData(TOPIC, damaged));
            if (failure != null) {
                assertThat(failure).isInstanceOf(DataException.class);
                refused++;
            } else {
                SchemaAndValue read = converter.toConnectData(TOPIC, damaged);
                ConnectSchema.validateValue(read.schema(), read.value());
            }
            assertThat(converter.toConnectData(TOPIC, whole).value()).isEqualTo(value);
        }
        assertThat(refused).isPositive();
    }

    /** Each record holds the one before it twice. */
    private static String doubling(int levels) {
        String schema = "{'type':'record','name':'R0','fields':[]}";
        for (int level = 1; level <= levels; level++) {
            schema = "{'type':'record','name':'R" + level + "','fields':[{'name':'a','type':" + schema
                    + "},{'name':'b','type':'R" + (level - 1) + "'}]}";
        }
        return schema;
    }

    /** A well-formed container around any schema text, with these numbers for a body. */
    private static byte[] container(String schema, long... numbers) {
        var body = new Output();
        Arrays.stream(numbers).forEach(body::writeLong);
        var out = new Output();
        out.writeFixed(new byte[] {'O', 'b', 'j', 1, 2});
        out.writeString("avro.schema");
        out.writeString(schema.replace('\'', '"'));
        out.writeLong(0);
        out.writeFixed(new byte[16]);
        out.writeLong(1);
        out.writeLong(body.size());
        out.writeFixed(body.toByteArray());
        out.writeFixed(new byte[16]);
        return out.toByteArray();
    }
}

package io.twinrow.avro.data;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** The default values of fields. Only those of scalar types travel, and those of empty arrays and maps. */
final class Defaults {

    private Defaults() {}

    /** The default as Avro's schema builder takes it, or null if it does not travel. */
    static @Nullable Object toAvro(Schema schema, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        return switch (schema.type()) {
            case BOOLEAN, STRING -> value;
            case INT8, INT16, INT32, INT64 -> wholeNumber(schema, value);
            case FLOAT32, FLOAT64 -> Double.isFinite(((Number) value).doubleValue()) ? value : null;
            case BYTES ->
                Decimal.LOGICAL_NAME.equals(schema.name())
                        ? Decimal.fromLogical(schema, (BigDecimal) value)
                        : ValueWriters.bytes(value);
            case ARRAY -> ((List<?>) value).isEmpty() ? value : null;
            case MAP -> ((Map<?, ?>) value).isEmpty() && AvroSchemas.isPlainMap(schema) ? value : null;
            case STRUCT -> null;
        };
    }

    /** The field's default, read as a value of the field would be; null if it has none that travels. */
    static @Nullable Object toConnect(org.apache.avro.Schema.Field field, Schema schema) {
        Object stated = field.hasDefaultValue() && schema.type() != Schema.Type.STRUCT ? field.defaultVal() : null;
        if (stated == null
                || isPadded(field.schema(), stated)
                || !(schema.type().isPrimitive()
                        || List.of().equals(stated)
                        || Map.of().equals(stated))) {
            return null;
        }
        var bytes = new ByteArrayOutputStream();
        try {
            new GenericDatumWriter<>(field.schema())
                    .write(
                            new GenericData().getDefaultValue(field),
                            EncoderFactory.get().directBinaryEncoder(bytes, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ValueReaders.of(field.schema(), schema).read(new Input(bytes.toByteArray(), 0));
    }

    /** Avro would pad a short default to a fixed type's size, however large. */
    private static boolean isPadded(org.apache.avro.Schema type, Object stated) {
        return switch (type.getType()) {
            case UNION -> type.getTypes().stream().anyMatch(branch -> isPadded(branch, stated));
            case FIXED -> !(stated instanceof byte[] bytes && bytes.length == type.getFixedSize());
            default -> false;
        };
    }

    private static Object wholeNumber(Schema schema, Object value) {
        return switch (Objects.requireNonNullElse(schema.name(), "")) {
            case Date.LOGICAL_NAME -> Date.fromLogical(schema, (java.util.Date) value);
            case Time.LOGICAL_NAME -> Time.fromLogical(schema, (java.util.Date) value);
            case Timestamp.LOGICAL_NAME -> Timestamp.fromLogical(schema, (java.util.Date) value);
            default -> value instanceof Long ? value : Integer.valueOf(((Number) value).intValue());
        };
    }
}

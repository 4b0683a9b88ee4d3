package io.twinrow.avro.data;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** Prepares the reader of an Avro schema. It builds Connect's values directly. */
public final class ValueReaders {

    private ValueReaders() {}

    /** Takes an Avro schema and what {@link ConnectSchemas#of} made of it. */
    public static ValueReader of(org.apache.avro.Schema avro, Schema schema) {
        if (avro.isUnion()) {
            return union(avro, schema);
        }
        return switch (Objects.requireNonNullElse(schema.name(), "")) {
            case Decimal.LOGICAL_NAME -> {
                int scale = Decimals.scale(schema.parameters());
                ValueReader bytes = physical(avro, schema);
                yield in -> Decimals.fromBytes((byte[]) requireNonNull(bytes.read(in)), scale);
            }
            case Date.LOGICAL_NAME -> in -> Date.toLogical(schema, in.readInt());
            case Time.LOGICAL_NAME -> in -> Time.toLogical(schema, in.readInt());
            case Timestamp.LOGICAL_NAME -> in -> Timestamp.toLogical(schema, in.readLong());
            default -> physical(avro, schema);
        };
    }

    private static ValueReader physical(org.apache.avro.Schema avro, Schema schema) {
        return switch (avro.getType()) {
            case NULL -> in -> null;
            case BOOLEAN -> Input::readBoolean;
            case INT -> wholeNumber(schema.type());
            case LONG -> Input::readLong;
            case FLOAT -> Input::readFloat;
            case DOUBLE -> Input::readDouble;
            case STRING -> Input::readString;
            case BYTES -> Input::readBytes;
            case FIXED -> in -> in.readFixed(avro.getFixedSize());
            case ENUM -> {
                List<String> symbols = avro.getEnumSymbols();
                yield in -> symbols.get(in.readInt(0, symbols.size() - 1));
            }
            case ARRAY ->
                schema.type() == Schema.Type.MAP
                        ? entries(avro.getElementType().getFields(), schema)
                        : array(of(avro.getElementType(), schema.valueSchema()));
            case MAP -> map(Input::readString, of(avro.getValueType(), schema.valueSchema()));
            case RECORD -> struct(avro, schema);
            case UNION -> union(avro, schema);
        };
    }

    private static ValueReader wholeNumber(Schema.Type type) {
        return switch (type) {
            case INT8 -> in -> (byte) in.readInt(Byte.MIN_VALUE, Byte.MAX_VALUE);
            case INT16 -> in -> (short) in.readInt(Short.MIN_VALUE, Short.MAX_VALUE);
            default -> Input::readInt;
        };
    }

    private static ValueReader array(ValueReader element) {
        return in -> {
            List<@Nullable Object> list = new ArrayList<>();
            readBlocks(in, () -> list.add(element.read(in)));
            return list;
        };
    }

    private static ValueReader entries(List<org.apache.avro.Schema.Field> entry, Schema schema) {
        return map(
                of(entry.get(0).schema(), schema.keySchema()), of(entry.get(1).schema(), schema.valueSchema()));
    }

    private static ValueReader map(ValueReader keys, ValueReader values) {
        return in -> {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            readBlocks(in, () -> map.put(keys.read(in), values.read(in)));
            return map;
        };
    }

    private static void readBlocks(Input in, Runnable readItem) {
        for (long count = in.readBlockCount(); count > 0; count = in.readBlockCount()) {
            for (long i = 0; i < count; i++) {
                readItem.run();
            }
        }
    }

    private static ValueReader struct(org.apache.avro.Schema avro, Schema schema) {
        Field[] fields = schema.fields().toArray(Field[]::new);
        var readers = new ValueReader[fields.length];
        Arrays.setAll(readers, i -> of(avro.getFields().get(i).schema(), fields[i].schema()));
        return in -> {
            in.countValues(fields.length);
            var struct = new Struct(schema);
            for (int i = 0; i < fields.length; i++) {
                Object value = readers[i].read(in);
                if (value != null) {
                    Structs.set(struct, fields[i], value);
                }
            }
            return struct;
        };
    }

    private static ValueReader union(org.apache.avro.Schema avro, Schema schema) {
        List<org.apache.avro.Schema> alternatives = ConnectSchemas.alternatives(avro);
        var branches = new ValueReader[avro.getTypes().size()];
        int alternative = 0;
        for (int i = 0; i < branches.length; i++) {
            org.apache.avro.Schema type = avro.getTypes().get(i);
            if (type.getType() == org.apache.avro.Schema.Type.NULL) {
                branches[i] = in -> null;
            } else if (alternatives.size() == 1) {
                branches[i] = of(type, schema);
            } else {
                branches[i] = choice(type, schema, schema.fields().get(alternative++));
            }
        }
        return in -> branches[in.readInt(0, branches.length - 1)].read(in);
    }

    private static ValueReader choice(org.apache.avro.Schema type, Schema union, Field chosen) {
        ValueReader reader = of(type, chosen.schema());
        return in -> {
            in.countValues(union.fields().size());
            return new Struct(union).put(chosen, reader.read(in));
        };
    }
}

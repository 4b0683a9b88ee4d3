package io.twinrow.postgres.state;

import io.twinrow.common.position.Epoch;
import io.twinrow.common.table.Key;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Attribute;
import io.twinrow.postgres.catalog.Shape;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Table states, {@link Packed}. */
final class TablesFormat {
    private TablesFormat() {}

    static String write(Collection<TableState> states) {
        return Packed.write(out -> {
            out.writeInt(states.size());
            for (TableState state : states) {
                writeState(out, state);
            }
        });
    }

    static List<TableState> read(String text) {
        return Packed.read(text, "the states of its tables", in -> {
            List<TableState> states = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                states.add(readState(in));
            }
            return states;
        });
    }

    private static void writeState(DataOutputStream out, TableState state) throws IOException {
        out.writeUTF(state.id().schema());
        out.writeUTF(state.id().name());
        out.writeUTF(state.phase().name());
        writeShape(out, state.shape());
        out.writeUTF(state.epoch().text());
        out.writeLong(state.from());
        out.writeLong(state.revision());
        writeText(out, state.token());
        out.writeUTF(state.topic());
        out.writeLong(state.rowsCopied());
    }

    private static TableState readState(DataInputStream in) throws IOException {
        return new TableState(
                new TableId(in.readUTF(), in.readUTF()),
                TableState.Phase.valueOf(in.readUTF()),
                readShape(in),
                Epoch.parse(in.readUTF()),
                in.readLong(),
                in.readLong(),
                Objects.requireNonNullElse(readText(in), ""),
                in.readUTF(),
                in.readLong());
    }

    private static void writeShape(DataOutputStream out, Shape shape) throws IOException {
        out.writeLong(shape.oid());
        out.writeShort(shape.lastNumber());
        out.writeShort(shape.fields().size());
        for (Shape.Field field : shape.fields()) {
            writeField(out, field);
        }
        out.writeUTF(shape.keyKind().name());
        Packed.writeNumbers(out, shape.key());
        Packed.writeNumbers(out, shape.identity());
        out.writeBoolean(shape.deferrable());
        out.writeBoolean(shape.singleTopic());
        out.writeBoolean(shape.byRoot());
        out.writeInt(shape.parts().size());
        for (Map.Entry<Long, Shape.Part> part : new TreeMap<>(shape.parts()).entrySet()) {
            out.writeLong(part.getKey());
            out.writeLong(part.getValue().file());
            out.writeLong(part.getValue().link());
            out.writeLong(part.getValue().membership());
        }
    }

    private static Shape readShape(DataInputStream in) throws IOException {
        return new Shape(
                in.readLong(),
                in.readShort(),
                readFields(in),
                Key.Kind.valueOf(in.readUTF()),
                Packed.readNumbers(in),
                Packed.readNumbers(in),
                in.readBoolean(),
                in.readBoolean(),
                in.readBoolean(),
                readParts(in));
    }

    private static void writeField(DataOutputStream out, Shape.Field field) throws IOException {
        Attribute attribute = field.attribute();
        out.writeShort(attribute.number());
        out.writeUTF(attribute.name());
        out.writeLong(attribute.type());
        out.writeInt(attribute.typmod());
        out.writeBoolean(attribute.notNull());
        out.writeBoolean(attribute.computed());
        out.writeLong(attribute.version());
        writeText(out, attribute.missing());
        out.writeInt(attribute.spellings().size());
        for (String spelling : attribute.spellings()) {
            out.writeUTF(spelling);
        }
        out.writeBoolean(field.captured());
        writeText(out, field.fill());
    }

    private static List<Shape.Field> readFields(DataInputStream in) throws IOException {
        List<Shape.Field> fields = new ArrayList<>();
        for (int left = in.readShort(); left > 0; left--) {
            var attribute = new Attribute(
                    in.readShort(),
                    in.readUTF(),
                    in.readLong(),
                    in.readInt(),
                    in.readBoolean(),
                    in.readBoolean(),
                    in.readLong(),
                    readText(in),
                    readSpellings(in));
            fields.add(new Shape.Field(attribute, in.readBoolean(), readText(in)));
        }
        return fields;
    }

    private static Map<Long, Shape.Part> readParts(DataInputStream in) throws IOException {
        Map<Long, Shape.Part> parts = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            parts.put(in.readLong(), new Shape.Part(in.readLong(), in.readLong(), in.readLong()));
        }
        return parts;
    }

    private static List<String> readSpellings(DataInputStream in) throws IOException {
        List<String> spellings = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            spellings.add(in.readUTF());
        }
        return spellings;
    }

    /** Unlike {@code writeUTF}, it takes null and any length. */
    private static void writeText(DataOutputStream out, @Nullable String text) throws IOException {
        if (text == null) {
            out.writeInt(-1);
        } else {
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }

    private static @Nullable String readText(DataInputStream in) throws IOException {
        int length = in.readInt();
        return length < 0 ? null : new String(in.readNBytes(length), StandardCharsets.UTF_8);
    }
}

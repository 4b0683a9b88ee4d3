package io.twinrow.common.record;

import io.twinrow.common.Pairs;
import io.twinrow.common.change.Change;
import io.twinrow.common.change.Row;
import io.twinrow.common.change.SourceId;
import io.twinrow.common.notice.Notice;
import io.twinrow.common.table.Layout;
import io.twinrow.common.value.Scalar;
import io.twinrow.common.value.ValueType;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/** Turns the changes of one layout into Connect data. Not thread-safe. */
public final class RecordWriter {
    private final SourceId source;
    private final Layout layout;
    private final Schema valueSchema;
    private final @Nullable Schema keySchema;
    private final Schema rowSchema;
    private final int[] keyColumns;
    private final boolean[] inOldImage;
    private final ProvenanceHeaders provenanceHeaders = new ProvenanceHeaders();

    public RecordWriter(SourceId source, Layout layout, FieldNames names) {
        this.source = source;
        this.layout = layout;
        valueSchema = Envelope.valueSchema(source, layout, names);
        keySchema = Envelope.keySchema(source, layout, names);
        rowSchema = valueSchema.field(Envelope.AFTER).schema();
        keyColumns = layout.keyIndexes();
        inOldImage = new boolean[layout.columns().size()];
        for (int column : layout.indexesOf(layout.oldImage())) {
            inOldImage[column] = true;
        }
    }

    public RecordParts write(Change change) {
        var notes = new ImageNotes();
        Struct before = image(Envelope.BEFORE, change.before(), notes);
        Struct after = image(Envelope.AFTER, change.after(), notes);
        var value = new Struct(valueSchema);
        set(value, Envelope.BEFORE, before);
        set(value, Envelope.AFTER, after);
        set(value, Envelope.SOURCE, source(change.provenance().commitTimeMs()));
        set(value, Envelope.OP, change.operation().code());
        set(value, Envelope.TS_MS, System.currentTimeMillis());

        var headers = new ConnectHeaders();
        provenanceHeaders.write(change.provenance(), headers);
        if (layout.table().member() != null) {
            headers.addString(HeaderNames.MEMBER, layout.table().member());
        }
        notes.write(headers);

        Struct key = key(after != null ? after : before);
        return new RecordParts(key == null ? null : keySchema, key, valueSchema, value, headers);
    }

    /** A tombstone. Its key has the table's schema and only NULLs, so that a compacted topic takes it and it names no row. */
    public static RecordParts write(Notice notice, SourceId source, @Nullable Layout layout, FieldNames names) {
        Schema schema = layout == null ? null : Envelope.keySchema(source, layout, names);
        Headers headers = new ConnectHeaders()
                .addString(HeaderNames.POSITION, notice.position().text())
                .addString(HeaderNames.NOTICE, notice.text());
        if (notice.columns() != null) {
            headers.addString(
                    HeaderNames.LAYOUT, Pairs.format(LayoutParameters.write(notice.columns(), FieldNames.NONE)));
        }
        return new RecordParts(schema, schema == null ? null : new Struct(schema), null, null, headers);
    }

    private @Nullable Struct image(String image, @Nullable Row row, ImageNotes notes) {
        if (row == null) {
            return null;
        }
        boolean old = image.equals(Envelope.BEFORE);
        var struct = new Struct(rowSchema);
        for (Field field : rowSchema.fields()) {
            int column = field.index();
            if (old && !inOldImage[column]) {
                continue;
            }
            ValueType type = layout.columns().get(column).type();
            if (!row.isSent(column)) {
                notes.noteUnsent(image, field);
                struct.put(field, placeholder(type, field.schema()));
                continue;
            }
            String text = row.get(column);
            if (text != null) {
                Object value = type.toConnect(text);
                if (value == null) {
                    notes.noteExact(image, field, text);
                    value = type.standIn(text);
                }
                Structs.set(struct, field, value);
            }
        }
        return struct;
    }

    private static @Nullable Object placeholder(ValueType type, Schema schema) {
        if (type == Scalar.BYTES) {
            return Envelope.UNAVAILABLE.getBytes(StandardCharsets.UTF_8);
        }
        return schema.type() == Schema.Type.STRING ? Envelope.UNAVAILABLE : null;
    }

    private @Nullable Struct key(@Nullable Struct image) {
        if (keySchema == null || image == null) {
            return null;
        }
        var key = new Struct(keySchema);
        List<Field> rowFields = rowSchema.fields();
        for (Field field : keySchema.fields()) {
            key.put(field, image.get(rowFields.get(keyColumns[field.index()])));
        }
        return key;
    }

    private Struct source(long commitTimeMs) {
        var struct = new Struct(Envelope.SOURCE_SCHEMA);
        set(struct, Envelope.CONNECTOR, source.connector());
        set(struct, Envelope.NAME, source.name());
        set(struct, Envelope.TS_MS, commitTimeMs);
        set(struct, Envelope.DB, source.database());
        set(struct, Envelope.SCHEMA, layout.table().schema());
        set(struct, Envelope.TABLE, layout.table().name());
        return struct;
    }

    private static void set(Struct struct, String field, @Nullable Object value) {
        Structs.set(struct, struct.schema().field(field), value);
    }
}

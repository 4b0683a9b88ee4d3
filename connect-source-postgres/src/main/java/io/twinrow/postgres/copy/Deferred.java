package io.twinrow.postgres.copy;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.Pairs;
import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.position.Position;
import io.twinrow.common.spool.ByteQueue;
import io.twinrow.common.table.Layout;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Changes that wait, in order, for the rows of a snapshot to go first. All but a few megabytes of them are in a file. */
final class Deferred implements AutoCloseable {
    private static final int NULL = -1;
    private static final int UNSENT = -2;

    private final ByteQueue spool = new ByteQueue();
    private final List<Layout> layouts = new ArrayList<>();
    private @Nullable Provenance model;

    record Item(Change change, long leaf, long xid) {}

    /** All are of one source and one epoch. */
    @SuppressWarnings("ReferenceEquality") // A layout is reused while it holds.
    void add(Item item) {
        Change change = item.change();
        Provenance provenance = change.provenance();
        model = provenance;
        if (layouts.isEmpty() || layouts.get(layouts.size() - 1) != change.layout()) {
            layouts.add(change.layout());
        }
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeLong(item.leaf());
            out.writeLong(item.xid());
            out.writeInt(layouts.size() - 1);
            out.writeUTF(change.operation().code());
            write(out, change.before());
            write(out, change.after());
            out.writeUTF(provenance.origin());
            out.writeUTF(provenance.position().text());
            out.writeLong(provenance.commitTimeMs());
            out.writeUTF(Pairs.format(provenance.extras()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        spool.add(ByteBuffer.wrap(bytes.toByteArray()));
    }

    boolean isUnused() {
        return model == null;
    }

    @Nullable
    Item poll() {
        ByteBuffer bytes = spool.poll();
        if (bytes == null) {
            return null;
        }
        Provenance like = requireNonNull(model);
        try (var in = new DataInputStream(
                new ByteArrayInputStream(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining()))) {
            long leaf = in.readLong();
            long xid = in.readLong();
            var change = new Change(
                    layouts.get(in.readInt()),
                    Operation.ofCode(in.readUTF()),
                    read(in),
                    read(in),
                    new Provenance(
                            like.source(),
                            in.readUTF(),
                            Position.parse(in.readUTF()),
                            like.epoch(),
                            in.readLong(),
                            false,
                            null,
                            Pairs.parse(in.readUTF())));
            return new Item(change, leaf, xid);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        spool.close();
    }

    private static void write(DataOutputStream out, @Nullable Row row) throws IOException {
        out.writeInt(row == null ? NULL : row.size());
        for (int i = 0; row != null && i < row.size(); i++) {
            String value = row.isSent(i) ? row.get(i) : null;
            if (value == null) {
                out.writeInt(row.isSent(i) ? NULL : UNSENT);
            } else {
                byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
                out.writeInt(bytes.length);
                out.write(bytes);
            }
        }
    }

    private static @Nullable Row read(DataInputStream in) throws IOException {
        int size = in.readInt();
        if (size == NULL) {
            return null;
        }
        @Nullable String[] values = new String[size];
        var unsent = new BitSet();
        for (int i = 0; i < size; i++) {
            int length = in.readInt();
            unsent.set(i, length == UNSENT);
            values[i] = length < 0 ? null : new String(in.readNBytes(length), StandardCharsets.UTF_8);
        }
        return Row.partial(values, unsent);
    }
}

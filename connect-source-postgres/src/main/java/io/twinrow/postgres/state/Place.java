package io.twinrow.postgres.state;

import io.twinrow.common.position.LogPoint;
import io.twinrow.common.position.Position;
import io.twinrow.postgres.server.Lineage;
import io.twinrow.postgres.server.Lsn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The source's place in the log, and the rest of its offset that concerns no one table. No I/O. */
public final class Place {
    /** The offset's field for how much log the slot keeps. The source never reads it back. */
    public static final String RETAINED_BYTES = "retained.bytes";

    private final long generation;
    private final Lineage lineage;
    private final String key;
    private boolean keyIsStored;
    private long serial;
    private long lsn;
    private long reach;
    private long horizon;
    private long ordinal;
    private @Nullable LogPoint point;
    private @Nullable Cursor cursor;

    private Place(long generation, long serial, long lsn, UnaryOperator<String> field) {
        this.generation = generation;
        this.serial = serial;
        this.lsn = lsn;
        lineage = Lineage.parse(field.apply("lineage"));
        keyIsStored = !field.apply("key").isEmpty();
        key = keyIsStored ? field.apply("key") : UUID.randomUUID().toString();
        reach = field.apply("reach").isEmpty() ? 0 : Lsn.parse(field.apply("reach"));
        horizon = field.apply("horizon").isEmpty() ? 0 : Long.parseLong(field.apply("horizon"));
        cursor = field.apply("transaction").isEmpty() ? null : Cursor.parse(field.apply("transaction"));
    }

    public static Place start(long generation, long serial, long lsn) {
        return new Place(generation, serial, lsn, name -> "");
    }

    /** Reads an offset of either format. Throws {@link IllegalArgumentException} if it is damaged. */
    public static Place parse(Map<String, ?> offset) {
        UnaryOperator<String> field = name -> Objects.toString(offset.get(name), "");
        for (String name : List.of("generation", "serial", "lsn")) {
            if (field.apply(name).isEmpty()) {
                throw new IllegalArgumentException("'" + name + "' is missing");
            }
        }
        return new Place(
                Long.parseLong(field.apply("generation")),
                Long.parseLong(field.apply("serial")),
                Lsn.parse(field.apply("lsn")),
                field);
    }

    public Map<String, String> fields() {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("generation", Long.toString(generation));
        fields.put("serial", Long.toString(serial));
        fields.put("lsn", Lsn.format(lsn));
        fields.put("transaction", cursor == null ? "" : cursor.text());
        fields.put("reach", reach > lsn ? Lsn.format(reach) : "");
        fields.put("lineage", lineage.text());
        fields.put("horizon", Long.toString(horizon));
        fields.put("key", keyIsStored ? key : "");
        fields.values().removeIf(String::isEmpty);
        return fields;
    }

    public long generation() {
        return generation;
    }

    public Lineage lineage() {
        return lineage;
    }

    /** The comment's, as last written. A database whose comment has a lower one has gone back in time. */
    public long serial() {
        return serial;
    }

    public void setSerial(long latest) {
        serial = latest;
    }

    /** Every transaction that committed before this has been read; 0 if the source has no slot. */
    public long lsn() {
        return lsn;
    }

    /** Ends a transaction, or passes a stretch of log that has none. */
    public void advanceTo(long position) {
        lsn = Math.max(lsn, position);
        point = null;
        if (cursor != null && cursor.commitLsn() < lsn) {
            cursor = null;
        }
    }

    /** The furthest position that anything sent depends on. */
    public long reach() {
        return Math.max(lsn, reach);
    }

    public void reachTo(long position) {
        reach = Math.max(reach, position);
    }

    /** The transaction of which a part is sent, if there is one. */
    public @Nullable Cursor cursor() {
        return cursor;
    }

    public void setCursor(@Nullable Cursor place) {
        cursor = place;
    }

    /** Between transactions: a position after all that have been given out, and before the next transaction's. */
    public Position nextPosition() {
        point = point != null ? point : LogPoint.of(generation, lsn);
        return point.copied(++ordinal);
    }

    /** No table's stored shape is older than the look at the catalog to which this horizon belongs; 0 if there is none. */
    public long horizon() {
        return horizon;
    }

    public void setHorizon(long xid) {
        horizon = xid;
    }

    /** Any role may write a message to the log, but only this source knows the key that its own entries carry. */
    String key() {
        return key;
    }

    boolean accepts(String entryKey) {
        return !keyIsStored || key.equals(entryKey);
    }

    /** Whether it is of the same source and start as the other. */
    public boolean continues(Place earlier) {
        return generation == earlier.generation && earlier.accepts(key);
    }

    /** The stream has passed every entry of the tasks that had no stored key to go by. */
    public void fixKey() {
        keyIsStored = true;
    }
}

package io.twinrow.ibmi.capture;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Row;
import io.twinrow.ibmi.catalog.Database.Stored;
import io.twinrow.ibmi.cycle.RowChange;
import io.twinrow.ibmi.image.Image;
import io.twinrow.ibmi.image.RowDecoder;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A range of RRNs that was read without locks, and what the journal says about it. No I/O.
 *
 * <p>Invariant: the range hears of every change that was uncommitted when it was read or was journaled later, and is
 * settled only once the journal has been read past the end of the query. A record that none of them touched was read
 * as committed. Any other is what the last commit made it or, with no commit, what the first change found: its record
 * lock kept everyone else away.
 */
final class Range {
    /** A settled record. */
    record Numbered(long rrn, Row row) {}

    private final Table table;
    private final long first;
    private final long last;
    private final NavigableMap<Long, Stored> read = new TreeMap<>();
    /** An empty image is a record that does not exist. */
    private final Map<Long, Image> journaled = new HashMap<>();

    private boolean more;
    private boolean spoiled;

    /**
     * Holds what a query returned.
     *
     * @param more whether records were seen beyond it
     */
    Range(Table table, long first, long last, List<Stored> rows, boolean more) {
        this.table = table;
        this.first = first;
        this.last = last;
        this.more = more;
        rows.forEach(row -> read.put(row.rrn(), row));
    }

    Table table() {
        return table;
    }

    long last() {
        return last;
    }

    boolean isFinal() {
        return !more;
    }

    boolean isSpoiled() {
        return spoiled;
    }

    void spoil() {
        spoiled = true;
    }

    void uncommitted(RowChange change) {
        if (covers(change)) {
            journaled.putIfAbsent(change.rrn(), present(change.before(), change.operation() != Operation.CREATE));
        }
    }

    void committed(RowChange change) {
        if (covers(change)) {
            journaled.put(change.rrn(), present(change.after(), change.operation() != Operation.DELETE));
        }
    }

    /** The committed rows in the order of their RRNs, decoded as they are asked for. */
    Iterator<Numbered> settle() {
        var rrns = new TreeSet<>(read.keySet());
        journaled.forEach((rrn, image) -> {
            if (image.isEmpty()) {
                rrns.remove(rrn);
            } else {
                rrns.add(rrn);
            }
        });
        return rrns.stream().map(rrn -> new Numbered(rrn, decode(rrn))).iterator();
    }

    private Row decode(long rrn) {
        RowDecoder decoder = table.captured().decoder();
        Image image = journaled.get(rrn);
        return image != null
                ? decoder.decode(image, rrn)
                : decoder.decode(requireNonNull(read.get(rrn)).values(), rrn);
    }

    private boolean covers(RowChange change) {
        if (change.table() != table.number()) {
            return false;
        }
        if (change.operation() == Operation.TRUNCATE) {
            spoiled = true;
            return false;
        }
        more |= change.rrn() > last;
        return change.rrn() >= first && change.rrn() <= last;
    }

    private Image present(Image image, boolean expected) {
        if (expected && image.isEmpty()) {
            throw Sender.lacksImage(table);
        }
        return image;
    }
}

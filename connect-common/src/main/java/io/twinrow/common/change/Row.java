package io.twinrow.common.change;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A row image. Each value is canonical text, NULL, or unsent; an unsent value can never be read as NULL.
 *
 * <p>Canonical text is what PostgreSQL prints with ISO dates, UTC, hex bytes and shortest floats. Two rows are equal
 * only if their texts are, so 1.0 differs from 1.00.
 */
public final class Row {
    private static final BitSet ALL_SENT = new BitSet(0);

    private final @Nullable String[] values;
    private final BitSet unsent;

    private Row(@Nullable String[] values, BitSet unsent) {
        this.values = values;
        this.unsent = unsent;
    }

    /** A complete row. It takes over the array. */
    public static Row of(@Nullable String... values) {
        return new Row(values, ALL_SENT);
    }

    /** A row that may lack values. It takes over both arguments. */
    public static Row partial(@Nullable String[] values, BitSet unsent) {
        for (int i = unsent.nextSetBit(0); i >= 0; i = unsent.nextSetBit(i + 1)) {
            values[i] = null;
        }
        return new Row(values, unsent.isEmpty() ? ALL_SENT : unsent);
    }

    public int size() {
        return values.length;
    }

    public @Nullable String get(int column) {
        if (unsent.get(column)) {
            throw new IllegalStateException("Column " + column + " was not sent");
        }
        return values[column];
    }

    public boolean isSent(int column) {
        return !unsent.get(column);
    }

    public boolean isComplete() {
        return unsent.isEmpty();
    }

    public BitSet unsent() {
        return (BitSet) unsent.clone();
    }

    /** A narrower row of just these columns, in this order. */
    public Row project(int[] columns) {
        @Nullable String[] projected = new String[columns.length];
        BitSet lacking = isComplete() ? ALL_SENT : new BitSet();
        for (int i = 0; i < columns.length; i++) {
            projected[i] = values[columns[i]];
            if (unsent.get(columns[i])) {
                lacking.set(i);
            }
        }
        return new Row(projected, lacking);
    }

    /** A wider row, with these values at its end. */
    public Row append(String... more) {
        @Nullable String[] wider = Arrays.copyOf(values, values.length + more.length);
        System.arraycopy(more, 0, wider, values.length, more.length);
        return new Row(wider, unsent);
    }

    /** A row as wide as this one, in which all other columns are unsent. */
    public Row only(int[] columns) {
        var lacking = new BitSet();
        lacking.set(0, values.length);
        for (int column : columns) {
            lacking.set(column, unsent.get(column));
        }
        return partial(values.clone(), lacking);
    }

    /** This row, with its unsent values taken from an earlier image of it where that has them. */
    public Row filledFrom(Row earlier) {
        if (isComplete()) {
            return this;
        }
        @Nullable String[] filled = values.clone();
        BitSet lacking = unsent();
        lacking.and(earlier.unsent);
        for (int i = unsent.nextSetBit(0); i >= 0; i = unsent.nextSetBit(i + 1)) {
            filled[i] = earlier.values[i];
        }
        return new Row(filled, lacking);
    }

    /** Whether the rows are equal wherever both have a value. */
    public boolean agreesWith(Row other) {
        for (int i = 0; i < values.length; i++) {
            if (isSent(i) && other.isSent(i) && !Objects.equals(values[i], other.values[i])) {
                return false;
            }
        }
        return true;
    }

    /** The number of characters in all values. */
    public long length() {
        long length = 0;
        for (String value : values) {
            length += value == null ? 0 : value.length();
        }
        return length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Row row && Arrays.equals(values, row.values) && unsent.equals(row.unsent);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(values);
    }

    /** Shows every value, long ones cut short. Log a key's projection, not a whole row. */
    @Override
    public String toString() {
        var text = new StringJoiner(", ", "(", ")");
        for (int i = 0; i < values.length; i++) {
            text.add(isSent(i) ? show(values[i]) : "<unsent>");
        }
        return text.toString();
    }

    private static String show(@Nullable String value) {
        if (value == null) {
            return "NULL";
        }
        String start = value.length() > 80 ? value.substring(0, 80) + "..." : value;
        return start.replaceAll("\\p{Cc}", "?");
    }
}

package io.twinrow.postgres.drift;

import io.twinrow.common.change.Row;
import io.twinrow.postgres.server.Session;

/** A hash of some of a row's values that a plain widening leaves as it is. Offsets store it, so the recipe is fixed. */
final class Fingerprint {
    /** Only the start of a long value counts. */
    private static final int CHARACTERS = 128;

    private Fingerprint() {}

    static int of(Row row, int[] columns) {
        long hash = 0;
        for (int column : columns) {
            String value = row.get(column);
            hash = value == null ? mix(hash, -1) : mix(mix(hash, value), -2);
        }
        return Long.hashCode(hash);
    }

    /** SQL for as much of a column's canonical text as counts, with room for the zeros that do not. */
    static String textOf(String column) {
        return "CASE num_nulls(%1$s) WHEN 0 THEN left(format('%%s', %1$s), %2$s) END"
                .formatted(Session.quote(column), 100 * CHARACTERS);
    }

    /** Passes over the zeros that end a fraction, in arrays too: a larger scale adds them. */
    private static long mix(long start, String value) {
        long hash = start;
        boolean inFraction = false;
        int held = 0;
        for (int i = 0, counted = 0; i < value.length() && counted < CHARACTERS; i++) {
            char next = value.charAt(i);
            boolean digit = next >= '0' && next <= '9';
            if (next == '.' || (inFraction && next == '0')) {
                inFraction = true;
                held++;
            } else {
                hash = mix(hash, digit ? next + (held << 16) : next);
                inFraction &= digit;
                held = 0;
                counted++;
            }
        }
        return hash;
    }

    private static long mix(long hash, int value) {
        return Long.rotateLeft((hash ^ value) * 0x9E3779B97F4A7C15L, 29);
    }
}

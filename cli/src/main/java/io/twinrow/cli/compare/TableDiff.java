package io.twinrow.cli.compare;

import io.twinrow.cli.pipeline.TablePair;
import io.twinrow.cli.rows.PostgresRows;
import io.twinrow.cli.rows.RowValues;
import io.twinrow.cli.rows.Spool;
import io.twinrow.common.change.Row;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The comparison of one table, as multisets of whole rows.
 *
 * <p>A first look names the suspects: rows of which the sides have different numbers. Each later look is at the suspects
 * alone. A suspect is <em>confirmed</em> if no copy of it changed on either side between two looks, while the pipeline
 * delivered all that preceded the first of them. A change in flight cannot meet that test, and a real difference in a row
 * that nobody writes always does. No look needs the snapshot of another, so no transaction stays open.
 */
public final class TableDiff implements AutoCloseable {
    private final TablePair pair;
    private final int[] keyColumns;
    private final Side source;
    private final Side target;
    private final Spool<Tally> confirmed;
    private Spool<Tally> suspects = Tally.spoolByHash();
    private long sourceRows;
    private long targetRows;

    /** Takes one difference at a time. */
    public interface Visitor<E extends Exception> {
        void accept(Difference difference) throws E;
    }

    public TableDiff(TablePair pair) throws SQLException {
        this.pair = pair;
        keyColumns = pair.key().stream().mapToInt(Integer::intValue).toArray();
        // A new seed each time, so that no two rows collide twice.
        long seed = new SecureRandom().nextLong(Long.MAX_VALUE);
        if (pair.sourceRows() instanceof PostgresRows here
                && pair.targetRows() instanceof PostgresRows there
                && HashedInPostgres.hashAlike(here, there)) {
            source = new HashedInPostgres(here, seed);
            target = new HashedInPostgres(there, seed);
        } else {
            source = new HashedHere(pair.sourceRows(), seed);
            target = new HashedHere(pair.targetRows(), seed);
        }
        confirmed = Tally.spool(
                Comparator.comparing(this::key, RowValues.ORDER).thenComparing(Tally::surplusValues, RowValues.ORDER));
    }

    public TablePair pair() {
        return pair;
    }

    public void firstLook() throws SQLException {
        Both<Digest> digests = Both.atOnce(source::digest, target::digest);
        sourceRows = digests.source().rows();
        targetRows = digests.target().rows();
        look(digests.source().differingFrom(digests.target()), false, suspects::add);
        suspects.rest();
    }

    /**
     * Clears the suspects that are now equal.
     *
     * @param delivered whether the pipeline has delivered all that preceded the last look, so that suspects can be confirmed
     */
    public void lookAgain(boolean delivered) throws SQLException {
        try (Spool<Tally> earlier = suspects) {
            suspects = Tally.spoolByHash();
            var selection = new Selection();
            earlier.forEach(suspect -> selection.addHash(suspect.hash()));
            var known = new Lookup(earlier.iterator());
            look(
                    selection,
                    delivered,
                    now -> known.find(now.hash()).ifPresent(before -> {
                        if (delivered && now.isUnchangedSince(before)) {
                            confirmed.add(now);
                        } else {
                            suspects.add(now.withoutValues());
                        }
                    }));
        }
        suspects.rest();
        confirmed.rest();
    }

    /** Looks at the whole table again, for one that nobody else writes. */
    public boolean isEqualNow() throws SQLException {
        Both<Digest> digests = Both.atOnce(source::digest, target::digest);
        return digests.source().differingFrom(digests.target()).isEmpty();
    }

    public long suspects() {
        return suspects.size();
    }

    public boolean differs() {
        return confirmed.size() > 0;
    }

    public long sourceRows() {
        return sourceRows;
    }

    public long targetRows() {
        return targetRows;
    }

    /** The confirmed differences, in the order of their keys. */
    public <E extends Exception> void forEach(Visitor<E> visitor) throws E {
        // Two rows are versions of each other only if no third differs under their key, so two in hand are enough.
        List<Tally> group = new ArrayList<>();
        Row groupKey = null;
        boolean crowded = false;
        for (Tally tally : confirmed) {
            Row key = key(tally);
            if (!key.equals(groupKey)) {
                release(group, !crowded, visitor);
                groupKey = key;
                crowded = false;
            } else if (group.size() == 2) {
                release(group, false, visitor);
                crowded = true;
            }
            group.add(tally);
        }
        release(group, !crowded, visitor);
    }

    @Override
    public void close() {
        suspects.close();
        confirmed.close();
    }

    /** Hands over, in the order of their hashes, the selected rows of which the sides have different numbers. */
    private void look(Selection selection, boolean withValues, Consumer<Tally> differing) throws SQLException {
        if (selection.isEmpty()) {
            return;
        }
        try (Spool<Tally> seen = Tally.spoolByHash()) {
            Both.run(
                    () -> source.scan(
                            selection,
                            withValues,
                            (hash, stamp, values) ->
                                    seen.add(new Tally(hash, 1, 0, RowValues.mix(stamp), values, null))),
                    () -> target.scan(
                            selection,
                            withValues,
                            (hash, stamp, values) ->
                                    seen.add(new Tally(hash, 0, 1, RowValues.mix(~stamp), null, values))));
            Tally.sum(seen, tally -> {
                if (tally.differs()) {
                    differing.accept(tally);
                }
            });
        }
    }

    private <E extends Exception> void release(List<Tally> group, boolean whole, Visitor<E> visitor) throws E {
        long first = group.isEmpty() ? 0 : group.get(0).source() - group.get(0).target();
        if (whole
                && !pair.key().isEmpty()
                && group.size() == 2
                && Math.abs(first) == 1
                && group.get(1).target() - group.get(1).source() == first) {
            Row here = group.get(first > 0 ? 0 : 1).surplusValues();
            Row there = group.get(first > 0 ? 1 : 0).surplusValues();
            List<Integer> columns = IntStream.range(0, here.size())
                    .filter(i -> !Objects.equals(here.get(i), there.get(i)))
                    .boxed()
                    .toList();
            visitor.accept(new Difference.Values(here, there, columns));
        } else {
            for (Tally tally : group) {
                visitor.accept(new Difference.Copies(tally.surplusValues(), tally.source(), tally.target()));
            }
        }
        group.clear();
    }

    private Row key(Tally tally) {
        return tally.surplusValues().project(keyColumns);
    }

    /** Finds tallies by hash, when asked in rising order. */
    private static final class Lookup {
        private final Iterator<Tally> sorted;
        private @Nullable Tally current;

        Lookup(Iterator<Tally> sorted) {
            this.sorted = sorted;
        }

        Optional<Tally> find(long hash) {
            while ((current == null || current.hash() < hash) && sorted.hasNext()) {
                current = sorted.next();
            }
            return Optional.ofNullable(current).filter(tally -> tally.hash() == hash);
        }
    }
}

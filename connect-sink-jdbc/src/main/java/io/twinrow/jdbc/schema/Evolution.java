package io.twinrow.jdbc.schema;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.position.Position;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.Key;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.SqlType;
import io.twinrow.jdbc.schema.KnownColumns.Known;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out how a target table must change to follow a newer layout. Columns are followed by number, not by name. */
public final class Evolution {
    private final KnownColumns known;
    private final Change change;
    private final TargetTable target;
    private final boolean replacesValues;
    private final boolean copiedAgain;
    private final Alteration.@Nullable DropKey keyDrop;
    private final boolean renumbered;
    private final Function<Column, Optional<Known>> knownOf;
    private final Function<String, Optional<TargetColumn>> named;
    private final List<Alteration> alterations = new ArrayList<>();

    /**
     * What to do, and what to remember afterwards.
     *
     * @param renamed what to remember once the renames are made, from which the other steps would be planned again
     * @param traceless whether the target's column names would not show that the renames were made by hand
     * @param newKey the primary key to add once the rows are in; empty for none
     */
    public record Plan(
            List<Alteration> alterations,
            KnownColumns known,
            KnownColumns renamed,
            boolean traceless,
            List<String> newKey) {}

    private Evolution(
            KnownColumns known, Change change, TargetTable target, boolean replacesRows, boolean keepsDeletedRows) {
        this.known = known;
        this.change = change;
        replacesValues = replacesRows && !keepsDeletedRows;
        copiedAgain = replacesRows || known.precedesCopyOf(change);
        renumbered = known.live().isEmpty() || known.mayBeRenumberedAt(change);
        Set<String> claimed = new HashSet<>(change.layout().columnNames());
        known.all().forEach(column -> claimed.add(column.name()));
        named = target.finder(claimed);
        knownOf = known.finder(!renumbered || (replacesRows && numbersStillFit()));
        keyDrop = copiedAgain ? keyDrop(target) : null;
        this.target = keyDrop == null
                ? target
                : new TargetTable(target.id(), target.columns(), List.of(), List.of(), target.foreignKeys());
    }

    /**
     * A copy may be of another table, whose numbers mean nothing here. But if no name has moved to another number, a new name
     * is best taken for a rename, and the copy brings that column's values either way.
     */
    private boolean numbersStillFit() {
        Function<Column, Optional<Known>> byName = known.finder(false);
        return change.layout().columns().stream()
                .allMatch(column -> byName.apply(column)
                        .map(former -> former.number() == column.number())
                        .orElse(named.apply(column.name()).isEmpty()));
    }

    /** Null unless the table's primary key was the source's, and is no longer. */
    private Alteration.@Nullable DropKey keyDrop(TargetTable table) {
        Layout layout = change.layout();
        Set<String> primary = Set.copyOf(table.primaryKey());
        Set<String> now =
                formerNames(table, layout.key().trusted() ? layout.key().columns() : List.of());
        boolean staysUnique = !now.isEmpty() && primary.containsAll(now);
        boolean wasTheSources = known.knowsKey()
                ? primary.equals(Set.copyOf(namesIn(table, known.key())))
                : !now.isEmpty()
                        && !staysUnique
                        && namesIn(table, known.live().stream().map(Known::name).toList())
                                .containsAll(primary);
        return primary.isEmpty() || primary.equals(now) || !wasTheSources
                ? null
                : new Alteration.DropKey(
                        staysUnique && formerNames(table, layout.oldImage()).containsAll(primary));
    }

    /** What the table calls these columns of the layout before it follows that. */
    private Set<String> formerNames(TargetTable table, List<String> columns) {
        Layout layout = change.layout();
        return Set.copyOf(namesIn(
                table,
                Arrays.stream(layout.indexesOf(columns))
                        .mapToObj(layout.columns()::get)
                        .map(column -> knownOf.apply(column).map(Known::name).orElse(column.name()))
                        .toList()));
    }

    private static List<String> namesIn(TargetTable target, List<String> columns) {
        Function<String, Optional<TargetColumn>> finder = target.finder(List.of());
        return columns.stream()
                .map(name -> finder.apply(name).map(TargetColumn::name).orElse(name))
                .toList();
    }

    /**
     * Plans for the layout of a change. A layout older than the known one needs nothing.
     *
     * @param replacesRows whether the table's present rows are about to give way to a copy's, or to a truncate
     */
    public static Plan plan(
            KnownColumns known, Change change, TargetTable target, List<Column> ownColumns, boolean replacesRows) {
        var evolution = new Evolution(known, change, target, replacesRows, ownColumns.contains(OwnColumns.DELETED));
        boolean numbered = KnownColumns.isNumbered(change.layout());
        boolean tellsLess = change.provenance().isSketch() && !known.live().isEmpty();
        Plan plan = tellsLess || (numbered && known.seenAt().isAfter(change.position()))
                ? new Plan(List.of(), known, known, false, List.of())
                : evolution.follow();
        List<Alteration> all = new ArrayList<>(plan.alterations());
        ownColumns.stream()
                .filter(own -> target.find(own.name()).isEmpty())
                .forEach(own -> all.add(new Alteration.Add(own)));
        return new Plan(all, plan.known(), plan.renamed(), plan.traceless(), plan.newKey());
    }

    private Plan follow() {
        if (keyDrop != null) {
            alterations.add(keyDrop);
        }
        List<Column> columns = change.layout().columns();
        Set<Known> gone = new LinkedHashSet<>(known.all());
        Map<String, String> moves = new LinkedHashMap<>();
        for (Column column : columns) {
            knownOf.apply(column).ifPresent(former -> {
                gone.remove(former);
                moves.put(former.name(), column.name());
            });
        }
        List<Known> dropped = new ArrayList<>();
        for (Known former : gone) {
            // Its old values must not show up in a new column of the same name.
            boolean nameReused = change.layout().columnNames().contains(former.name());
            String name = nameReused ? former.name() + "_dropped_" + former.number() : former.name();
            moves.put(former.name(), name);
            dropped.add(former.dropped(renumbered ? 0 : former.number(), name));
        }
        KnownColumns renamed = known.renamed(moves);
        moves.entrySet()
                .removeIf(move -> move.getKey().equals(move.getValue()) || isMade(move.getKey(), move.getValue()));
        rename(moves);
        columns.forEach(column -> follow(column, current(column.name(), moves)));
        dropped.forEach(former -> current(former.name(), moves).ifPresent(column -> relaxDropped(former, column)));
        return new Plan(
                alterations,
                remember(dropped),
                renamed,
                moves.values().stream().anyMatch(moves::containsKey),
                newKey());
    }

    /** Only a key that the source has just gained: a table that the user made without one stays so. */
    private List<String> newKey() {
        Key key = change.layout().key();
        boolean gained = key.trusted()
                && (keyDrop != null
                        || (copiedAgain
                                && !known.live().isEmpty()
                                && known.key().isEmpty()));
        return gained && target.primaryKey().isEmpty() ? namesIn(target, key.columns()) : List.of();
    }

    private KnownColumns remember(List<Known> dropped) {
        List<Known> live = Known.of(change.layout());
        if (!renumbered && live.equals(known.live())) {
            return known;
        }
        Position since =
                known.precedesCopyOf(change) ? change.provenance().epoch().position() : change.position();
        Position numberedSince = known.live().isEmpty() ? Position.START : renumbered ? since : known.numberedSince();
        return new KnownColumns(live, dropped, change.position(), numberedSince);
    }

    /** Whether the target shows the rename already, made by hand or just before a crash. */
    private boolean isMade(String from, String to) {
        Optional<TargetColumn> source = named.apply(from);
        if (source.isEmpty()) {
            return true;
        }
        boolean newNameIsKnown =
                known.all().stream().anyMatch(column -> column.name().equals(to));
        if (newNameIsKnown
                || named.apply(to).filter(other -> !other.equals(source.get())).isEmpty()) {
            return false;
        }
        if (change.layout().columnNames().contains(from)) {
            return true;
        }
        throw new ReplicationException(
                target.id(),
                "the source renamed its column " + from + " to " + to + ", but the target has both",
                "drop the target's column " + to + ", so that " + from + " can take its name");
    }

    /** Names that are still taken are reached through a temporary one. */
    private void rename(Map<String, String> moves) {
        List<Alteration> last = new ArrayList<>();
        moves.forEach((from, to) -> {
            String actual = named.apply(from).orElseThrow().name();
            String first = moves.containsKey(to) ? "_twinrow_renaming_" + last.size() : to;
            alterations.add(new Alteration.Rename(actual, first));
            if (!first.equals(to)) {
                last.add(new Alteration.Rename(first, to));
            }
        });
        alterations.addAll(last);
    }

    /** The target column that has this name once the renames are made, under the name it then has. */
    private Optional<TargetColumn> current(String name, Map<String, String> moves) {
        for (Map.Entry<String, String> move : moves.entrySet()) {
            if (move.getValue().equals(name)) {
                return named.apply(move.getKey())
                        .map(c -> new TargetColumn(
                                name, c.sqlType(), c.capacity(), c.nullable(), c.hasDefault(), c.access(), c.fill()));
            }
        }
        return moves.containsKey(name) ? Optional.empty() : named.apply(name);
    }

    private void follow(Column column, Optional<TargetColumn> existing) {
        if (existing.isEmpty()) {
            alterations.add(new Alteration.Add(column));
            return;
        }
        TargetColumn twin = existing.get();
        Column wanted = column.renamed(twin.name());
        Optional<Known> former = knownOf.apply(column);
        if (twin.access() == TargetColumn.Access.GENERATED) {
            return;
        }
        if (former.isEmpty()) {
            boolean staleIsKnown = twin.fill() != null || !twin.hasDefault();
            if (!renumbered
                    && column.fill() != null
                    && staleIsKnown
                    && !column.fill().equals(twin.fill())) {
                alterations.add(new Alteration.Refill(wanted, twin.fill()));
            }
            return;
        }
        if (!former.get().sqlType().equals(column.sqlType()) && !twin.sqlType().equals(column.sqlType())) {
            followType(former.get(), wanted, twin);
        }
        if (column.nullable()
                && !former.get().nullable()
                && !twin.nullable()
                && !target.primaryKey().contains(twin.name())) {
            alterations.add(new Alteration.Relax(twin.name(), false));
        }
    }

    private void followType(Known former, Column wanted, TargetColumn twin) {
        SqlType now = SqlType.parse(twin.sqlType());
        SqlType next = SqlType.parse(wanted.sqlType());
        if (!copiedAgain && respells(SqlType.parse(former.sqlType()), next, now)) {
            throw new ReplicationException(
                    target.id(),
                    "the source's column " + wanted.name() + " changed from " + former.sqlType() + " to "
                            + wanted.sqlType() + ", which gave its values more decimal places, and a " + twin.sqlType()
                            + " column keeps them as they were",
                    "run ./twinrow recopy");
        }
        if (now.widensTo(next)) {
            alterations.add(new Alteration.Widen(wanted));
        } else if (twin.sqlType().equals(former.sqlType()) && copiedAgain) {
            alterations.add(new Alteration.Retype(wanted, replacesValues, next.widensTo(now)));
        } else if (twin.sqlType().equals(former.sqlType()) && !next.widensTo(now)) {
            throw new ReplicationException(
                    target.id(),
                    "the source's column " + wanted.name() + " changed from " + former.sqlType() + " to "
                            + wanted.sqlType() + ", which cannot be followed safely",
                    "run ./twinrow recopy");
        }
    }

    /** Whether the source's values are now spelled otherwise, as 1.50 is 1.5000, and the target's type keeps spellings apart. */
    private static boolean respells(SqlType former, SqlType next, SqlType target) {
        boolean keepsSpelling = target.name().equals("numeric")
                ? target.modifiers().isEmpty()
                : target.name().matches("text|character.*");
        return keepsSpelling
                && next.name().equals("numeric")
                && !next.modifiers().isEmpty()
                && next.scale() != former.scale();
    }

    private void relaxDropped(Known former, TargetColumn column) {
        if (target.primaryKey().contains(column.name()) || target.primaryKey().contains(former.name())) {
            throw new ReplicationException(
                    target.id(),
                    "the source no longer sends " + former.name() + ", which is part of the target's primary key",
                    "give the target the source's new key, or drop its primary key");
        }
        if (!column.nullable() && !column.hasDefault() && column.access() == TargetColumn.Access.WRITABLE) {
            alterations.add(new Alteration.Relax(column.name(), true));
        }
    }
}

package io.twinrow.postgres.drift;

import static java.util.stream.Collectors.joining;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Operation;
import io.twinrow.common.source.RecopyRequests;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.SqlType;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Attribute;
import io.twinrow.postgres.catalog.Leaf;
import io.twinrow.postgres.catalog.Shape;
import io.twinrow.postgres.catalog.Shape.Field;
import io.twinrow.postgres.catalog.TablePlan;
import io.twinrow.postgres.catalog.Types;
import io.twinrow.postgres.server.PostgresSourceConfig;
import io.twinrow.postgres.server.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Compares what is known of a table with the catalog. It follows what is certain, and otherwise offers a new copy. */
public final class Drift {
    public static final String PARTITION_GONE =
            "a partition was detached or dropped, which removes rows with no trace in the log";

    private final PostgresSourceConfig config;
    private final Types types;
    private final RowEvidence rows;

    public Drift(PostgresSourceConfig config, Session session, Types types) {
        this.config = config;
        this.types = types;
        rows = new RowEvidence(session);
    }

    /** The error for a change that only a new copy can follow. */
    public static ReplicationException needsCopy(TableId table, String cause) {
        return new ReplicationException(table, cause, RecopyRequests.remedy(table));
    }

    public static ReplicationException rewritten(TableId table, List<Field> columns) {
        return needsCopy(table, "an ALTER TABLE rewrote the values of " + anyOf(columns) + " with no trace in the log");
    }

    public static String anyOf(List<Field> columns) {
        return columns.isEmpty()
                ? "a column"
                : columns.stream().map(Field::name).collect(joining(" or ", "column ", ""));
    }

    /** The table's present shape. New leaves that must be published one by one are left out until they are copied. */
    public Shape follow(Shape known, TablePlan plan) throws SQLException {
        Shape seen = plan.shape(known.byRoot()).withFillsOf(known);
        checkKey(known, seen, plan);
        if (seen.equals(known)) {
            return known;
        }
        checkLeaves(known, seen, plan);
        List<Leaf> rewritten = plan.table().leaves().stream()
                .filter(leaf -> known.parts().containsKey(leaf.oid()))
                .filter(leaf ->
                        Objects.requireNonNull(known.parts().get(leaf.oid())).file() != leaf.file())
                .toList();
        List<Field> fields = new ArrayList<>();
        for (Field field : seen.fields()) {
            fields.add(field.captured() ? follow(plan.id(), field, known, seen, rewritten) : field);
        }
        Map<Long, Shape.Part> parts = new HashMap<>(seen.parts());
        if (!known.byRoot()) {
            parts.keySet().retainAll(known.parts().keySet());
        }
        return seen.withFields(fields).withParts(parts);
    }

    /** Refuses a column whose values the new type would alter. */
    public void checkType(TableId table, Attribute before, Attribute after) throws SQLException {
        String from = types.of(before.type(), before.typmod()).sqlType();
        String to = types.of(after.type(), after.typmod()).sqlType();
        if (!SqlType.parse(from).widensTo(SqlType.parse(to))) {
            throw needsCopy(
                    table,
                    "column " + after.name() + " changed from " + from + " to " + to
                            + ", which rewrites its values with no trace in the log");
        }
    }

    private void checkKey(Shape known, Shape seen, TablePlan plan) {
        if (known.singleTopic() != seen.singleTopic()) {
            throw needsCopy(plan.id(), SourceOptions.TOPIC_LAYOUT + " changed");
        }
        if (known.keyKind() != seen.keyKind() || !known.key().equals(seen.key())) {
            throw needsCopy(plan.id(), "its key changed, and is now the " + plan.keyChoice());
        }
        if (known.deferrable() != seen.deferrable() && !seen.singleTopic()) {
            throw needsCopy(plan.id(), "its key changed: a deferrable unique constraint was added or dropped");
        }
        List<Leaf> lacking = plan.lackingIdentity().stream()
                .filter(leaf -> known.parts().containsKey(leaf.oid()))
                .toList();
        if (!lacking.isEmpty()) {
            throw new ReplicationException(
                    plan.id(),
                    "its replica identity changed, and no longer supplies the old key or row",
                    "run "
                            + lacking.stream()
                                    .map(leaf -> plan.identityStatement(leaf) + "; ")
                                    .collect(joining()) + "and " + RecopyRequests.remedy(plan.id()));
        }
        if (config.needsOldRows()
                && (!known.identity().equals(seen.identity()) || (known.byRoot() && !plan.canPublishRoot()))) {
            throw needsCopy(plan.id(), "its replica identity changed");
        }
    }

    private void checkLeaves(Shape known, Shape seen, TablePlan plan) throws SQLException {
        for (Map.Entry<Long, Shape.Part> entry : known.parts().entrySet()) {
            Shape.Part now = seen.parts().get(entry.getKey());
            // Whoever skips deletes keeps rows that have left the source.
            if (now == null
                    ? !config.options().skips(Operation.DELETE)
                    : now.link() != entry.getValue().link()) {
                throw needsCopy(plan.id(), PARTITION_GONE);
            }
            if (now != null && now.membership() != entry.getValue().membership()) {
                throw needsCopy(
                        plan.id(),
                        "it was taken out of publication " + config.publicationName() + ", so changes may be missing");
            }
        }
        for (Leaf leaf : plan.table().leaves()) {
            if (!known.parts().containsKey(leaf.oid()) && broughtRows(leaf, known.byRoot())) {
                throw needsCopy(
                        plan.id(),
                        "partition " + leaf.id() + " was attached, which adds rows with no trace in the log");
            }
        }
    }

    private boolean broughtRows(Leaf leaf, boolean byRoot) throws SQLException {
        if (byRoot) {
            return leaf.born() ? rows.filledBeforeAttach(leaf) : rows.hasRows(leaf);
        }
        return !leaf.born() && leaf.membership() == 0 && rows.hasRows(leaf);
    }

    private Field follow(TableId table, Field field, Shape known, Shape seen, List<Leaf> rewritten)
            throws SQLException {
        if (field.number() > known.lastNumber()) {
            return field.fill() == null && !rewritten.isEmpty() ? recoverFill(table, field, rewritten) : field;
        }
        Attribute before = known.field(field.number())
                .filter(Field::captured)
                .orElseThrow(() -> needsCopy(
                        table, "column " + field.name() + " was not captured before, so the target lacks its values"))
                .attribute();
        Attribute after = field.attribute();
        if (isRetyped(before, after)) {
            checkType(table, before, after);
        } else if (!after.spellings().containsAll(before.spellings())) {
            throw needsCopy(table, "an ALTER TYPE changed how the values of column " + field.name() + " are spelled");
        } else if (before.version() != after.version()) {
            for (Leaf leaf : rewritten) {
                if (rewrote(before, after, leaf, known, seen)) {
                    throw rewritten(table, List.of(field));
                }
            }
        }
        return field;
    }

    /** Whether the leaf's new file comes from {@code ALTER COLUMN ... TYPE <the same> USING} on this column. */
    private boolean rewrote(Attribute before, Attribute after, Leaf leaf, Shape known, Shape seen) throws SQLException {
        // A change of type also touches the catalog rows of later columns, and of those with a missing value.
        boolean anotherColumnExplains = seen.fields().stream()
                .map(Field::attribute)
                .filter(other -> other.number() < after.number() || other.version() == after.version())
                .anyMatch(other -> known.field(other.number())
                        .filter(old -> isRetyped(old.attribute(), other))
                        .isPresent());
        boolean otherwiseAltered = !before.name().equals(after.name())
                || before.notNull() != after.notNull()
                || before.computed() != after.computed()
                || !Objects.equals(before.missing(), after.missing());
        return !anotherColumnExplains
                && ((!otherwiseAltered && after.version() == leaf.version()) || rows.writtenBy(leaf, after.version()));
    }

    /** The rewrite erased the new column's missing value, if it had one. The rows that it wrote still show it. */
    private Field recoverFill(TableId table, Field field, List<Leaf> rewritten) throws SQLException {
        Set<Optional<String>> values = new HashSet<>();
        boolean mayBeComputed = field.attribute().computed();
        for (Leaf leaf : rewritten) {
            values.addAll(rows.untouchedValues(leaf, field.name()));
            mayBeComputed =
                    mayBeComputed || rows.writtenBy(leaf, field.attribute().version());
        }
        if (values.isEmpty() || (values.contains(Optional.<String>empty()) && !mayBeComputed)) {
            return field;
        }
        if (values.size() > 1) {
            throw needsCopy(
                    table, "an ALTER TABLE gave the new column " + field.name() + " values that are not in the log");
        }
        return new Field(field.attribute(), true, values.iterator().next().orElse(null));
    }

    /** The captured columns that were given another type by an ALTER that rewrote the table. */
    public static List<Field> widenedByRewrite(Shape before, Shape after) {
        boolean rewritten = before.parts().entrySet().stream()
                .anyMatch(part -> after.parts()
                                .getOrDefault(part.getKey(), part.getValue())
                                .file()
                        != part.getValue().file());
        return after.captured().stream()
                .filter(field -> rewritten
                        && before.field(field.number())
                                .filter(old -> isRetyped(old.attribute(), field.attribute()))
                                .isPresent())
                .toList();
    }

    private static boolean isRetyped(Attribute before, Attribute after) {
        return before.type() != after.type() || before.typmod() != after.typmod();
    }
}

package io.twinrow.jdbc.schema;

import io.twinrow.common.Pairs;
import io.twinrow.common.change.Change;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.Position;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.Key;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.common.value.ValueType;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The source columns that a target table has followed so far.
 *
 * @param dropped former columns, which the target still has
 * @param seenAt the first change that had these columns; earlier ones, from slower partitions, may have others
 * @param numberedSince where the numbers start to hold: a restore or a re-created table renumbers the columns
 * @param renaming set from just before DDL that commits until its outcome is stored
 */
public record KnownColumns(
        List<Known> live,
        List<Known> dropped,
        Position seenAt,
        Position numberedSince,
        @Nullable Renaming renaming) {
    public static final KnownColumns NONE = new KnownColumns(List.of(), List.of(), Position.START, Position.START);

    /**
     * A source column, under its latest name.
     *
     * @param keyPart its place in the source's unique key, from 1; else 0. The sink tables of format 1 do not say: -1
     */
    public record Known(
            int number,
            String name,
            String sqlType,
            boolean nullable,
            @Nullable String fill,
            int keyPart) {
        static List<Known> of(Layout layout) {
            List<String> key = layout.key().trusted() ? layout.key().columns() : List.of();
            return layout.columns().stream()
                    .map(column -> new Known(
                            column.number(),
                            column.name(),
                            column.sqlType(),
                            column.nullable(),
                            column.fill(),
                            key.indexOf(column.name()) + 1))
                    .toList();
        }

        Known dropped(int newNumber, String newName) {
            return new Known(newNumber, newName, sqlType, nullable, fill, 0);
        }

        private Known renamed(String newName) {
            return new Known(number, newName, sqlType, nullable, fill, keyPart);
        }

        private Column column() {
            return new Column(name, number, ValueType.ofText(sqlType), sqlType, nullable, fill);
        }

        private String text() {
            Map<String, String> facts = new LinkedHashMap<>();
            facts.put("n", Integer.toString(number));
            facts.put("name", name);
            facts.put("type", sqlType);
            facts.put("null", Boolean.toString(nullable));
            if (fill != null) {
                facts.put("fill", fill);
            }
            facts.put("key", Integer.toString(keyPart));
            return Pairs.format(facts);
        }

        private static Known parse(String text) {
            Map<String, String> facts = Pairs.parse(text);
            return new Known(
                    Integer.parseInt(Pairs.required(facts, "n")),
                    Pairs.required(facts, "name"),
                    Pairs.required(facts, "type"),
                    Boolean.parseBoolean(facts.get("null")),
                    facts.get("fill"),
                    Integer.parseInt(facts.getOrDefault("key", "-1")));
        }
    }

    public KnownColumns(List<Known> live, List<Known> dropped, Position seenAt, Position numberedSince) {
        this(live, dropped, seenAt, numberedSince, null);
    }

    public KnownColumns with(@Nullable Renaming next) {
        return new KnownColumns(live, dropped, seenAt, numberedSince, next);
    }

    /** The same columns, of which some have the names that the map gives for their present ones. */
    KnownColumns renamed(Map<String, String> moves) {
        UnaryOperator<List<Known>> rename = columns -> columns.stream()
                .map(column -> column.renamed(moves.getOrDefault(column.name(), column.name())))
                .toList();
        return new KnownColumns(rename.apply(live), rename.apply(dropped), seenAt, numberedSince);
    }

    /** Just the columns of this change. */
    public static KnownColumns of(Change change) {
        return new KnownColumns(Known.of(change.layout()), List.of(), change.position(), Position.START);
    }

    /** The columns as a layout, good for writing rows but not for making records. */
    public Layout layout(TableId table) {
        List<String> key = key();
        return Layout.withFullImage(
                table, live.stream().map(Known::column).toList(), key.isEmpty() ? Key.WHOLE_ROW : Key.unique(key));
    }

    boolean knowsKey() {
        return live.stream().noneMatch(column -> column.keyPart() < 0);
    }

    /** The source's unique key; empty if it has none. */
    List<String> key() {
        return live.stream()
                .filter(column -> column.keyPart() > 0)
                .sorted(Comparator.comparingInt(Known::keyPart))
                .map(Known::name)
                .toList();
    }

    public static KnownColumns parse(String text) {
        if (text.isEmpty()) {
            return NONE;
        }
        Map<String, String> pairs = Pairs.parse(text);
        return new KnownColumns(
                parseAll(pairs, "live."),
                parseAll(pairs, "dropped."),
                Position.parse(Pairs.required(pairs, "seen")),
                Position.parse(Pairs.required(pairs, "numbered")),
                pairs.containsKey("renaming") ? Renaming.parse(pairs.get("renaming")) : null);
    }

    public String text() {
        Map<String, String> pairs = new LinkedHashMap<>();
        pairs.put("seen", seenAt.text());
        pairs.put("numbered", numberedSince.text());
        live.forEach(column -> pairs.put("live." + pairs.size(), column.text()));
        dropped.forEach(column -> pairs.put("dropped." + pairs.size(), column.text()));
        if (renaming != null) {
            pairs.put("renaming", renaming.text());
        }
        return Pairs.format(pairs);
    }

    /** Whether the layout has these very columns. */
    public boolean matches(Layout layout) {
        return live.equals(Known.of(layout));
    }

    /** Whether a column of the layout's key has since been renamed or given another type. */
    public boolean hasRespelledKeyOf(Layout layout) {
        Function<Column, Optional<Known>> known = finder(true);
        return isNumbered(layout)
                && layout.columns().stream()
                        .filter(column -> layout.key().columns().contains(column.name()))
                        .anyMatch(column -> known.apply(column)
                                .filter(now -> !now.name().equals(column.name())
                                        || !now.sqlType().equals(column.sqlType()))
                                .isPresent());
    }

    /** Whether the change follows a later copy or start, at which the source may have renumbered its columns. */
    public boolean mayBeRenumberedAt(Change change) {
        return precedesCopyOf(change) || !change.position().hasGenerationOf(seenAt);
    }

    boolean precedesCopyOf(Change change) {
        Epoch epoch = change.provenance().epoch();
        return epoch.cause().isCopy() && epoch.position().isAfter(seenAt);
    }

    public static boolean isNumbered(Layout layout) {
        return layout.columns().stream().allMatch(column -> column.number() != 0);
    }

    List<Known> all() {
        return Stream.concat(live.stream(), dropped.stream()).toList();
    }

    /** Finds what is known of a record's column. */
    Function<Column, Optional<Known>> finder(boolean byNumber) {
        Map<Object, Known> index = new HashMap<>();
        for (Known known : all()) {
            index.putIfAbsent(known.number(), known);
            index.putIfAbsent(known.name(), known);
        }
        return column -> Optional.ofNullable(
                index.get(byNumber && column.number() != 0 ? (Object) column.number() : column.name()));
    }

    private static List<Known> parseAll(Map<String, String> pairs, String prefix) {
        return pairs.entrySet().stream()
                .filter(pair -> pair.getKey().startsWith(prefix))
                .map(pair -> Known.parse(pair.getValue()))
                .toList();
    }
}

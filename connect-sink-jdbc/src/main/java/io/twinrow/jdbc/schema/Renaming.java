package io.twinrow.jdbc.schema;

import io.twinrow.common.Pairs;
import io.twinrow.common.ReplicationException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Renames that may or may not have happened. A swap leaves a table the same names, so it is told by their order.
 *
 * @param former the target's columns beforehand; empty if an earlier release began it
 * @param names the target's columns afterwards
 * @param next what is known afterwards
 */
public record Renaming(List<String> former, List<String> names, KnownColumns next) {
    private static final String NEXT = "next";

    public static Renaming of(TargetTable table, List<Alteration> alterations, KnownColumns next) {
        List<String> names = new ArrayList<>(table.columnNames());
        for (Alteration alteration : alterations) {
            if (alteration instanceof Alteration.Rename rename) {
                names.set(names.indexOf(rename.from()), rename.to());
            }
        }
        return new Renaming(table.columnNames(), List.copyOf(names), next);
    }

    /** What is known of the table, now that no DDL is running on it. */
    public KnownColumns settle(KnownColumns before, TargetTable table) {
        List<String> now = table.columnNames();
        if (!former.isEmpty() && now.stream().limit(former.size()).toList().equals(former)) {
            return before.with(null);
        }
        // A database may fold the new names.
        if (now.size() >= names.size()
                && IntStream.range(0, names.size()).allMatch(i -> now.get(i).equalsIgnoreCase(names.get(i)))) {
            return next;
        }
        if (former.isEmpty()) {
            return before.with(null);
        }
        throw new ReplicationException(
                table.id(),
                "the sink was stopped between the statements that rename its columns",
                "alter the table until its first columns are, in this order, " + names);
    }

    String text() {
        Map<String, String> pairs = new LinkedHashMap<>();
        names.forEach(name -> pairs.put("name." + pairs.size(), name));
        former.forEach(name -> pairs.put("former." + pairs.size(), name));
        pairs.put(NEXT, next.text());
        return Pairs.format(pairs);
    }

    static Renaming parse(String text) {
        Map<String, String> pairs = Pairs.parse(text);
        return new Renaming(
                valuesOf(pairs, "former."), valuesOf(pairs, "name."), KnownColumns.parse(Pairs.required(pairs, NEXT)));
    }

    private static List<String> valuesOf(Map<String, String> pairs, String prefix) {
        return pairs.entrySet().stream()
                .filter(pair -> pair.getKey().startsWith(prefix))
                .map(Map.Entry::getValue)
                .toList();
    }
}

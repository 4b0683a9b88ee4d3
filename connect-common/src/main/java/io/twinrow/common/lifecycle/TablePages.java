package io.twinrow.common.lifecycle;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.twinrow.common.Deflated;
import io.twinrow.common.Pairs;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.table.TableId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/**
 * Some tables' progress as text. Each named field is one line, {@code name=value,value,...}, with a value for each table,
 * and the whole is deflated and in Base64. So a name costs nothing for each table, and like values lie together.
 *
 * <p>A field that is absent is empty, and one that is unknown is ignored: adding one needs no new format.
 */
public final class TablePages {
    private static final String OWN = "own.";

    private TablePages() {}

    public static String write(Collection<TableProgress> tables) {
        List<Map<String, String>> rows = tables.stream().map(TablePages::fields).toList();
        Set<String> names = new TreeSet<>();
        rows.forEach(row -> names.addAll(row.keySet()));
        var text = new StringJoiner("\n");
        for (String name : names) {
            text.add(
                    rows.stream().map(row -> escape(row.getOrDefault(name, ""))).collect(joining(",", name + '=', "")));
        }
        return Deflated.format(text.toString());
    }

    /** Throws {@link IllegalArgumentException} if the page is damaged. */
    public static List<TableProgress> read(String page) {
        List<Map<String, String>> rows = new ArrayList<>();
        for (String line : Deflated.parse(page).split("\n", -1)) {
            int equals = line.indexOf('=');
            String[] values = line.substring(equals + 1).split(",", -1);
            for (int i = 0; i < values.length; i++) {
                if (i == rows.size()) {
                    rows.add(new HashMap<>());
                }
                if (!values[i].isEmpty()) {
                    rows.get(i).put(line.substring(0, Math.max(0, equals)), unescape(values[i]));
                }
            }
        }
        return rows.stream().map(TablePages::table).toList();
    }

    private static Map<String, String> fields(TableProgress table) {
        Standing standing = table.standing();
        Map<String, String> fields = new HashMap<>();
        fields.put("schema", table.table().schema());
        fields.put("name", table.table().name());
        fields.put("member", requireNonNullElse(table.table().member(), ""));
        fields.put("topic", shortened(table.topic(), table.table()));
        fields.put("token", table.token());
        fields.put("phase", standing.phase().name());
        fields.put("why", standing.why().name());
        fields.put("cause", standing.cause());
        fields.put("remedy", standing.remedy());
        fields.put("since.ms", Long.toString(standing.sinceMs()));
        fields.put("disturbed.ms", Long.toString(standing.disturbedMs()));
        fields.put("futile", Integer.toString(standing.futile()));
        fields.put("sent", table.sent().name());
        fields.put("epoch", table.epoch().text());
        fields.put("watermark", table.copy().watermark());
        fields.put("rows", Long.toString(table.copy().rows()));
        fields.put("estimate", Long.toString(table.copy().estimate()));
        fields.put("elapsed.ms", Long.toString(table.copy().elapsedMs()));
        fields.put("told", Boolean.toString(table.told()));
        table.own().forEach((name, value) -> fields.put(OWN + name, value));
        return fields;
    }

    private static TableProgress table(Map<String, String> fields) {
        UnaryOperator<String> text = name -> fields.getOrDefault(name, "");
        ToLongFunction<String> number = name -> Long.parseLong(fields.getOrDefault(name, "0"));
        Map<String, String> own = new HashMap<>();
        fields.forEach((name, value) -> {
            if (name.startsWith(OWN)) {
                own.put(name.substring(OWN.length()), value);
            }
        });
        var id = new TableId(text.apply("schema"), Pairs.required(fields, "name"), fields.get("member"));
        return new TableProgress(
                id,
                text.apply("topic").replace("*", id.qualifiedName()),
                text.apply("token"),
                new Standing(
                        Phase.valueOf(text.apply("phase")),
                        Why.valueOf(text.apply("why")),
                        text.apply("cause"),
                        text.apply("remedy"),
                        number.applyAsLong("since.ms"),
                        number.applyAsLong("disturbed.ms"),
                        (int) number.applyAsLong("futile")),
                Sent.valueOf(text.apply("sent")),
                Epoch.parse(text.apply("epoch")),
                new CopyProgress(
                        text.apply("watermark"),
                        number.applyAsLong("rows"),
                        number.applyAsLong("estimate"),
                        number.applyAsLong("elapsed.ms")),
                Boolean.parseBoolean(text.apply("told")),
                Map.copyOf(own));
    }

    /** No topic has a star in its name, so one stands for the table's. */
    private static String shortened(String topic, TableId table) {
        return topic.replace(table.qualifiedName(), "*");
    }

    private static String escape(String value) {
        return value.replace("%", "%25").replace(",", "%2C").replace("\n", "%0A");
    }

    private static String unescape(String value) {
        return value.replace("%0A", "\n").replace("%2C", ",").replace("%25", "%");
    }
}

package io.twinrow.cli;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;

/** Writes the option reference from the definitions of every Twinrow plugin on the class path. */
final class OptionReference {
    static final String REGENERATE = "mvn test -Dquick -pl cli -am -Dtest=OptionReferenceTest -Dregenerate";

    private OptionReference() {}

    /** Each plugin's options, by its class name. */
    static Map<String, ConfigDef> plugins() {
        Map<String, ConfigDef> plugins = new LinkedHashMap<>();
        ours(SourceConnector.class)
                .sorted(Comparator.comparing(
                        source -> !source.getClass().getName().contains("postgres")))
                .forEach(plugin -> plugins.put(plugin.getClass().getName(), plugin.config()));
        ours(SinkConnector.class)
                .forEach(plugin -> plugins.put(plugin.getClass().getName(), plugin.config()));
        ours(Converter.class).forEach(plugin -> plugins.put(plugin.getClass().getName(), plugin.config()));
        ours(Transformation.class)
                .forEach(plugin -> plugins.put(plugin.getClass().getName(), plugin.config()));
        ours(Predicate.class).forEach(plugin -> plugins.put(plugin.getClass().getName(), plugin.config()));
        return plugins;
    }

    static String markdown() {
        var page = new StringBuilder(
                "# Options\n\nThis page is generated from the plugins' own definitions, by\n`" + REGENERATE + "`.\n\n");
        Map<String, ConfigDef> plugins = plugins();
        plugins.keySet()
                .forEach(name -> page.append("- [%s](#%s)\n"
                        .formatted(
                                title(name),
                                title(name).toLowerCase(Locale.ROOT).replace(' ', '-'))));
        plugins.forEach((name, options) -> {
            page.append("\n## " + title(name) + "\n\nClass `" + name + "`."
                    + (options.names().isEmpty() ? " It has no options.\n" : "\n"));
            Map<String, List<ConfigKey>> groups = options.configKeys().values().stream()
                    .filter(key -> !key.internalConfig)
                    .collect(Collectors.groupingBy(
                            key -> Objects.toString(key.group, "Options"), LinkedHashMap::new, Collectors.toList()));
            groups.forEach((group, keys) -> {
                page.append(groups.size() > 1 ? "\n### " + group + "\n" : "");
                page.append("\n| Option | Default | Values | Meaning |\n|---|---|---|---|\n");
                keys.forEach(key -> page.append(row(key)));
            });
        });
        return page.toString();
    }

    private static <T> Stream<T> ours(Class<T> kind) {
        return ServiceLoader.load(kind).stream()
                .filter(provider -> provider.type().getName().startsWith("io.twinrow."))
                .sorted(Comparator.comparing(provider -> provider.type().getName()))
                .map(ServiceLoader.Provider::get);
    }

    private static String title(String className) {
        return className.substring(className.lastIndexOf('.') + 1).replace('$', ' ');
    }

    private static String row(ConfigKey key) {
        return Stream.of("`" + key.name + "`", fallback(key), values(key), key.documentation)
                .map(OptionReference::cell)
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String fallback(ConfigKey key) {
        if (!key.hasDefault()) {
            return "required";
        }
        String value = key.defaultValue == null ? "" : ConfigDef.convertToString(key.defaultValue, key.type);
        return value.isEmpty() ? "" : "`" + value + "`";
    }

    private static String values(ConfigKey key) {
        String described = String.valueOf(key.validator);
        boolean typeSaysAll = key.type == ConfigDef.Type.PASSWORD || key.type == ConfigDef.Type.BOOLEAN;
        if (!typeSaysAll && !described.matches(".*@\\p{XDigit}+")) {
            return described;
        }
        return switch (key.type) {
            case BOOLEAN -> "false, true";
            case STRING -> "text";
            case SHORT, INT, LONG, DOUBLE -> "number";
            case LIST, CLASS, PASSWORD -> key.type.name().toLowerCase(Locale.ROOT);
        };
    }

    // Markdown would take <name> for a tag and * for emphasis, except between backticks.
    private static String cell(String text) {
        String[] parts = text.replaceAll("\\s+", " ").replace("|", "\\|").split("`", -1);
        for (int i = 0; i < parts.length; i += 2) {
            parts[i] = parts[i].replaceAll("[<*$]", "\\\\$0");
        }
        return String.join("`", parts);
    }
}

package io.twinrow.common.config;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** Defines options under one heading, with all that Connect's user interfaces need to draw a form. */
public final class OptionGroup {
    /** A line break inside a name, a path or a password comes from a slip in pasting it. */
    private static final Validator ONE_LINE = ConfigDef.LambdaValidator.with(
            (option, value) -> {
                String text = value instanceof Password secret ? secret.value() : String.valueOf(value);
                if (text.chars().anyMatch(Character::isISOControl)) {
                    throw new ConfigException(option + " holds a line break or another control character");
                }
            },
            () -> "text");

    /** A form draws a field for it. Any offered value would make that a closed list. */
    private static final Offer FREE_ENTRY = new Offer(List.of());

    private final ConfigDef definition;
    private final String name;
    private final Importance importance;
    private int order;

    public OptionGroup(ConfigDef definition, String name, Importance importance) {
        this.definition = definition;
        this.name = name;
        this.importance = importance;
    }

    /** Text that must be given. */
    public OptionGroup required(String option, String label, Validator validator, String doc) {
        return define(option, label, ConfigDef.Type.STRING, ConfigDef.NO_DEFAULT_VALUE, validator, null, doc);
    }

    public OptionGroup text(String option, String label, @Nullable String fallback, Validator validator, String doc) {
        return define(option, label, ConfigDef.Type.STRING, fallback, validator, null, doc);
    }

    public OptionGroup text(String option, String label, @Nullable String fallback, String doc) {
        return define(option, label, ConfigDef.Type.STRING, fallback, ONE_LINE, null, doc);
    }

    public OptionGroup list(String option, String label, String fallback, String doc) {
        return define(option, label, ConfigDef.Type.LIST, fallback, ONE_LINE, null, doc);
    }

    public OptionGroup password(String option, String label, String doc) {
        return define(option, label, ConfigDef.Type.PASSWORD, null, ONE_LINE, null, doc);
    }

    public OptionGroup number(String option, String label, int fallback, Validator range, String doc) {
        return define(option, label, ConfigDef.Type.INT, fallback, range, null, doc);
    }

    public OptionGroup flag(String option, String label, boolean fallback, String doc) {
        return define(
                option,
                label,
                ConfigDef.Type.BOOLEAN,
                fallback,
                new ConfigDef.NonNullValidator(),
                new Offer(List.of(false, true)),
                doc);
    }

    public <E extends Enum<E>> OptionGroup choice(String option, String label, E fallback, String doc) {
        var choice = new Choice<>(fallback.getDeclaringClass());
        return define(option, label, ConfigDef.Type.STRING, Choice.text(fallback), choice, choice, doc);
    }

    /** A choice among another product's words, which make no enum. */
    public OptionGroup oneOf(String option, String label, String fallback, List<String> values, String doc) {
        Validator validator = ConfigDef.ValidString.in(values.toArray(String[]::new));
        return define(option, label, ConfigDef.Type.STRING, fallback, validator, new Offer(List.copyOf(values)), doc);
    }

    public OptionGroup define(
            String option,
            String label,
            ConfigDef.Type type,
            @Nullable Object fallback,
            Validator validator,
            ConfigDef.@Nullable Recommender recommender,
            String doc) {
        ConfigDef.Width width =
                type == ConfigDef.Type.STRING && recommender == null ? ConfigDef.Width.LONG : ConfigDef.Width.SHORT;
        ConfigDef.Recommender offer = Objects.requireNonNullElse(recommender, FREE_ENTRY);
        definition.define(option, type, fallback, validator, importance, doc, name, ++order, width, label, offer);
        return this;
    }

    private record Offer(List<Object> values) implements ConfigDef.Recommender {
        @Override
        public List<Object> validValues(String option, Map<String, Object> config) {
            return values;
        }

        @Override
        public boolean visible(String option, Map<String, Object> config) {
            return true;
        }
    }
}

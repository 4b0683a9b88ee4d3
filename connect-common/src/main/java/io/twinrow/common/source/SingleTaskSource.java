package io.twinrow.common.source;

import io.twinrow.common.Version;
import io.twinrow.common.config.Validation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;

/** A source connector with one task: its place in the log and the state of all its copies are one offset. */
public abstract class SingleTaskSource extends SourceConnector {
    private Map<String, String> properties = Map.of();

    /** All that can be checked without a connection. */
    public abstract Validation validateOptions(Map<String, String> candidate);

    /** Adds what the database says against options that are otherwise in order. */
    protected abstract void validateAtDatabase(Map<String, String> candidate, Validation validation);

    @Override
    public final Config validate(Map<String, String> candidate) {
        Validation validation = validateOptions(candidate);
        if (validation.isClean()) {
            validateAtDatabase(candidate, validation);
        }
        return validation.result();
    }

    @Override
    public final String version() {
        return Version.current();
    }

    @Override
    public final void start(Map<String, String> given) {
        validateOptions(given).requireClean();
        properties = new HashMap<>(given);
    }

    @Override
    public final List<Map<String, String>> taskConfigs(int maxTasks) {
        return List.of(properties);
    }

    @Override
    public final ExactlyOnceSupport exactlyOnceSupport(Map<String, String> candidate) {
        return ExactlyOnceSupport.SUPPORTED;
    }

    @Override
    public final void stop() {}
}

package io.twinrow.ibmi;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.Version;
import io.twinrow.common.config.Validation;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.ibmi.catalog.Database;
import io.twinrow.ibmi.catalog.Inventory;
import io.twinrow.ibmi.catalog.JdbcDatabase;
import io.twinrow.ibmi.host.ApiJob;
import io.twinrow.ibmi.progress.Progress;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;

/** Sends the rows and journaled changes of IBM i files to Kafka. */
public final class IbmiSourceConnector extends SourceConnector {
    private Map<String, String> properties = Map.of();

    @Override
    public String version() {
        return Version.current();
    }

    @Override
    public ConfigDef config() {
        return IbmiConfig.definition();
    }

    @Override
    public Config validate(Map<String, String> candidate) {
        Validation validation = validateOptions(candidate);
        if (validation.isClean()) {
            validateOnHost(new IbmiConfig(candidate), validation);
        }
        return validation.result();
    }

    /** All that can be checked without a connection. */
    public static Validation validateOptions(Map<String, String> candidate) {
        Validation validation = SourceOptions.validate(IbmiConfig.definition(), candidate)
                .refusePeerOptions(Map.of(
                        "database.schema", "name the library in " + SourceOptions.TABLE_INCLUDE_LIST,
                        "database.secure", "use " + IbmiConfig.TLS,
                        "secure", "use " + IbmiConfig.TLS,
                        "from.ccsid", "use " + IbmiConfig.CCSID_OVERRIDES,
                        "to.ccsid", "use " + IbmiConfig.CCSID_OVERRIDES));
        for (String option : List.of(SourceOptions.PASSWORD, SourceOptions.TABLE_INCLUDE_LIST)) {
            if (Objects.requireNonNullElse(candidate.get(option), "").isBlank()) {
                validation.reject(option, option + " is required for IBM i.");
            }
        }
        return validation;
    }

    private static void validateOnHost(IbmiConfig config, Validation validation) {
        String option = SourceOptions.USER;
        try (Database database = JdbcDatabase.open(config.host());
                ApiJob job = config.host().openApiJob()) {
            option = SourceOptions.TABLE_INCLUDE_LIST;
            Inventory.take(config.rules(), database, job)
                    .allProblems()
                    .forEach(problem -> validation.reject(problem.option(), problem.message()));
        } catch (IOException e) {
            validation.reject(SourceOptions.HOSTNAME, "Cannot reach " + config.host() + ": " + e);
        } catch (SQLException e) {
            validation.reject(
                    SourceOptions.USER, String.valueOf(JdbcDatabase.refused(e).getMessage()));
        } catch (ReplicationException e) {
            validation.reject(option, String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void start(Map<String, String> given) {
        properties = new HashMap<>(given);
    }

    @Override
    public Class<? extends Task> taskClass() {
        return IbmiSourceTask.class;
    }

    /** One task: the positions in all journals and the state of all copies are one offset. */
    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return List.of(properties);
    }

    @Override
    public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> candidate) {
        return ExactlyOnceSupport.SUPPORTED;
    }

    /** An offset may always be deleted, and replaced by one that can be read. */
    @Override
    public boolean alterOffsets(Map<String, String> config, Map<Map<String, ?>, Map<String, ?>> offsets) {
        offsets.values().forEach(Progress::parse);
        return true;
    }

    @Override
    public void stop() {}
}

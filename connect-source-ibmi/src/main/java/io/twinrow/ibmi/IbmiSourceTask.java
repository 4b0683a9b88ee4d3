package io.twinrow.ibmi;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.Version;
import io.twinrow.common.task.Retries;
import io.twinrow.ibmi.capture.Capture;
import io.twinrow.ibmi.catalog.CaptureRules;
import io.twinrow.ibmi.catalog.Database;
import io.twinrow.ibmi.catalog.JdbcDatabase;
import io.twinrow.ibmi.progress.Progress;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** Translates Connect's calls into those of a {@link Capture}. */
public final class IbmiSourceTask extends SourceTask {
    private volatile @Nullable Capture capture;
    private final UnaryOperator<Database> standIn;

    public IbmiSourceTask() {
        this(UnaryOperator.identity());
    }

    /** Lets a test put a stand-in in front of each connection. */
    IbmiSourceTask(UnaryOperator<Database> standIn) {
        this.standIn = standIn;
    }

    @Override
    public String version() {
        return Version.current();
    }

    @Override
    public void start(Map<String, String> properties) {
        new IbmiSourceConnector().validateOptions(properties).requireClean();
        var config = new IbmiConfig(properties);
        CaptureRules rules = config.rules();
        capture = new Capture(
                properties.getOrDefault("name", rules.options().name()),
                config.host(),
                () -> standIn.apply(JdbcDatabase.open(config.host())),
                rules,
                config.sourceId(),
                Retries.of(config),
                () -> Progress.parse(
                        context.offsetStorageReader().offset(rules.options().partition())));
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
        return requireNonNull(capture).poll();
    }

    @Override
    public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
        requireNonNull(capture).acknowledged(record);
    }

    @Override
    public void stop() {
        if (capture != null) {
            capture.close();
        }
    }
}

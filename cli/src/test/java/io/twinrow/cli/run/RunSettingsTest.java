package io.twinrow.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.cli.config.ConnectorFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunSettingsTest {
    private static final String SOURCE = "connector.class=io.twinrow.postgres.PostgresSourceConnector ";
    private static final String SINK = "connector.class=io.twinrow.jdbc.JdbcSinkConnector ";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                  | ''                                                                      | packed
            ''                                  | transforms=r transforms.r.type=org.apache.kafka.connect.transforms.RegexRouter | packed
            record.format=envelope              | ''                                                                      | envelope
            topic.creation.default.partitions=3 | ''                                                                      |
            value.converter=x                   | ''                                                                      |
            ''                                  | transforms=m transforms.m.type=io.twinrow.smt.MapColumns                |
            ''                                  | errors.deadletterqueue.topic.name=dead                                  |
            """)
    void recordsArePackedUnlessSomethingPreventsIt(String ofSource, String ofSink, String format) throws IOException {
        assertThat(formatOf(file("source", SOURCE + ofSource), file("sink", SINK + ofSink)))
                .isEqualTo(format);
    }

    @Test
    void recordsThatOthersMayReadStayEnvelopes() throws IOException {
        ConnectorFile source = file("source", SOURCE);

        assertThat(formatOf(source)).isNull();
        assertThat(formatOf(source, file("sink", SINK), file("other", "connector.class=com.example.Sink")))
                .isNull();
    }

    private static String formatOf(ConnectorFile... files) {
        return RunSettings.connector(files[0], List.of(files)).get("record.format");
    }

    private ConnectorFile file(String name, String options) throws IOException {
        return ConnectorFile.read(Files.writeString(folder.resolve(name + ".properties"), options.replace(' ', '\n')));
    }
}

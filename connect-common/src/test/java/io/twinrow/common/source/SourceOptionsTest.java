package io.twinrow.common.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.position.Epoch;
import io.twinrow.common.table.TableId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceOptionsTest {
    static SourceOptions options(String... pairs) {
        return SourceOptions.of(new AbstractConfig(definition(), properties(pairs), false));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            topic.prefix                  | 007          | header
            topic.prefix                  | 1.50         | header
            topic.prefix                  | TRUE         | header
            topic.prefix                  | null         | header
            topic.prefix                  | 2024-01-02   | header
            topic.prefix                  | a b          | letters
            skipped.operations            | r            | c,u,d,t
            snapshot.mode                 | never        | no_data
            recopy.requests               | s.t          | schema.table:token
            errors.tolerance              | ALL          | lost
            transaction.boundary          | interval     | poll
            column.include.list           | a            | column.exclude.list
            column.mask.with.5.chars      | a            | column.mask.list
            row.filter                    | a > 1        | Unknown option
            table.exclusions              | a            | Unknown option
            snapshot.where                | a            | Unknown option
            decimal.handling.mode         | double       | exact
            """)
    void refuses(String option, String value, String words) {
        assertThatThrownBy(SourceOptions.validate(definition(), properties(option, value))::requireClean)
                .hasMessageContainingAll(option, words);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "plugin.name",
                "heartbeat.action.query",
                "max.queue.size",
                "snapshot.fetch.size",
                "topic.creation.default.partitions",
                "producer.max.request.size",
                "x-owner"
            })
    void ignoresOptionsThatAreHarmlessOrAnothers(String option) {
        assertThat(SourceOptions.validate(definition(), properties(option, "1")).isClean())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({"packed, MaskField$Value, false", "packed, RegexRouter, true", "envelope, MaskField$Value, true"})
    void packedRecordsAllowNoTransformThatWouldHaveToSeeRows(String format, String type, boolean allowed) {
        var properties = properties(
                "record.format",
                format,
                "transforms",
                "t",
                "transforms.t.type",
                "org.apache.kafka.connect.transforms." + type);

        assertThat(SourceOptions.validate(definition(), properties).isClean()).isEqualTo(allowed);
    }

    @Test
    void acceptsConnectsOwnOptions() {
        assertThat(SourceOptions.validate(
                                definition(),
                                properties("errors.tolerance", "none", "tasks.max", "1", "skipped.operations", " U, d"))
                        .isClean())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "none, FIRST_COPY, false, false", "none, FIRST_COPY, true, true", "none, RETRY, false, true",
        "t, FIRST_COPY, true, false", "t, RECOPY, false, false", "t, RECOPY, true, true"
    })
    void announcesRepeatedAndEmptyCopies(String skipped, Epoch.Cause cause, boolean empty, boolean announced) {
        assertThat(options("skipped.operations", skipped).announcesCopy(new TableId("s", "t"), cause, empty))
                .isEqualTo(announced);
    }

    @Test
    void aNewRequestReplacesTheTablesLast() {
        String value = RecopyRequests.parse("s.a:1; s.b:2").with("S.A", "3");

        assertThat(value).isEqualTo("s.a:3;s.b:2");
        assertThat(RecopyRequests.parse(value).tokenOf(new TableId("s", "a"))).contains("3");
    }

    @Test
    void topicsAreValidDistinctAndStable() {
        var topics = new Topics(options());
        List<TableId> tables = List.of(
                new TableId("a_b", "c"),
                new TableId("a", "b_c"),
                new TableId("a", "b c"),
                new TableId("a", "b", "c"),
                new TableId("a", "x".repeat(300)));
        List<String> names = tables.stream().map(topics::of).toList();

        assertThat(names).startsWith("p.a_b.c").allMatch(name -> name.matches("[\\w.-]{1,249}"));
        assertThat(names).extracting(name -> name.replace('.', '_')).doesNotHaveDuplicates();

        var restarted = new Topics(options());
        restarted.restore(tables.get(0), names.get(0));
        assertThat(restarted.of(tables.get(1))).isEqualTo(names.get(1));
    }

    private static ConfigDef definition() {
        var definition = new ConfigDef();
        SourceOptions.define(definition);
        return definition;
    }

    private static Map<String, String> properties(String... pairs) {
        Map<String, String> properties = new HashMap<>(Map.of("topic.prefix", "p"));
        for (int i = 0; i < pairs.length; i += 2) {
            properties.put(pairs[i], pairs[i + 1]);
        }
        return properties;
    }
}

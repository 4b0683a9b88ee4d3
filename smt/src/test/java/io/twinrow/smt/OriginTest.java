package io.twinrow.smt;

import static io.twinrow.common.change.Operation.DELETE;
import static io.twinrow.common.change.Operation.TRUNCATE;
import static io.twinrow.smt.Records.ANN;
import static io.twinrow.smt.Records.KEYED;
import static io.twinrow.smt.Records.configured;
import static io.twinrow.smt.Records.foreign;
import static io.twinrow.smt.Records.heartbeat;
import static io.twinrow.smt.Records.read;
import static io.twinrow.smt.Records.record;
import static io.twinrow.smt.Records.tombstone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.record.HeaderNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OriginTest {
    private static final Schema SOURCE = SchemaBuilder.struct()
            .field("origin", Schema.OPTIONAL_STRING_SCHEMA)
            .build();
    private static final Schema VALUE =
            SchemaBuilder.struct().field("source", SOURCE).build();

    private final SourceRecord fromEast = record(KEYED, DELETE, ANN, null);
    private final SourceRecord untagged = foreign(null, new Struct(VALUE).put("source", new Struct(SOURCE)));

    @Test
    void tagsARecordThatHasNoOriginAndKeepsTheFirstOne() {
        TagOrigin<SourceRecord> tag = configured(new TagOrigin<>(), Map.of("origin", "west"));

        assertThat(origins(tag.apply(untagged))).containsExactly("west");
        assertThat(origins(tag.apply(tombstone(untagged)))).containsExactly("west");
        assertThat(origins(tag.apply(fromEast))).containsExactly("east");
        assertThat(origins(untagged)).isEmpty();
    }

    @Test
    void overwritesWhenToldToAndChangesNothingElse() {
        SourceRecord tagged = configured(new TagOrigin<SourceRecord>(), Map.of("origin", "west", "overwrite", "true"))
                .apply(fromEast);

        assertThat(origins(tagged)).containsExactly("west");
        assertThat(read(tagged).provenance().origin()).isEqualTo("west");
        assertThat(read(tagged))
                .usingRecursiveComparison()
                .ignoringFields("provenance.origin")
                .isEqualTo(read(fromEast));
    }

    @Test
    void takesTheOriginFromAFieldThatHasOne() {
        TagOrigin<SourceRecord> tag =
                configured(new TagOrigin<>(), Map.of("origin", "west", "origin.field", "source.origin"));
        var replicated = new Struct(VALUE).put("source", new Struct(SOURCE).put("origin", "twinrow_east"));
        var schemaless = new SourceRecord(Map.of(), Map.of(), "t", null, Map.of("source", Map.of("origin", "north")));

        assertThat(origins(tag.apply(foreign(null, replicated)))).containsExactly("twinrow_east");
        assertThat(origins(tag.apply(schemaless))).containsExactly("north");
        assertThat(origins(tag.apply(untagged))).containsExactly("west");
    }

    @ParameterizedTest
    @CsvSource({"east, true", "'west, EAST', true", "ea.*, true", "eas, false"})
    void dropsAChangeAndItsTombstoneWhereThePredicateHolds(String origins, boolean matches) {
        DropOrigin<SourceRecord> drop = configured(new DropOrigin<>(), Map.of("origins", origins));
        var predicate = new HasOrigin<SourceRecord>();
        predicate.configure(Map.of("origins", origins));

        for (SourceRecord record : List.of(fromEast, tombstone(fromEast))) {
            assertThat(predicate.test(record)).isEqualTo(matches);
            assertThat(drop.apply(record)).isSameAs(matches ? null : record);
        }
    }

    @Test
    void neverDropsAHeartbeatOrARecordWithNoOrigin() {
        TagOrigin<SourceRecord> tag = configured(new TagOrigin<>(), Map.of("origin", "west"));
        DropOrigin<SourceRecord> drop = configured(new DropOrigin<>(), Map.of("origins", ".*"));

        assertThat(drop.apply(tag.apply(heartbeat()))).isEqualTo(heartbeat());
        assertThat(drop.apply(untagged)).isSameAs(untagged);
    }

    @Test
    void stopsAtATruncateThatLaterRecordsWouldBringBack() {
        SourceRecord truncate = record(KEYED, TRUNCATE, null, null);

        assertThat(configured(new DropOrigin<SourceRecord>(), Map.of("origins", "west"))
                        .apply(truncate))
                .isSameAs(truncate);
        assertThatThrownBy(() -> configured(new DropOrigin<SourceRecord>(), Map.of("origins", "east"))
                        .apply(truncate))
                .hasMessageContainingAll("public.people", "skipped.operations=t");
    }

    private static List<Object> origins(SourceRecord record) {
        List<Object> origins = new ArrayList<>();
        record.headers().allWithName(HeaderNames.ORIGIN).forEachRemaining(header -> origins.add(header.value()));
        return origins;
    }
}

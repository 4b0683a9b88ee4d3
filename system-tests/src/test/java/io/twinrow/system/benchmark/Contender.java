package io.twinrow.system.benchmark;

import java.util.Locale;

/** A way to replicate, or one of the cases of a scenario that does not. */
enum Contender {
    TWINROW_PACKED("Twinrow, packed"),
    TWINROW_AVRO("Twinrow, Avro"),
    TWINROW_JSON("Twinrow, JSON"),
    DEBEZIUM_JSON("Debezium, JSON"),
    DEBEZIUM_AVRO("Debezium, Twinrow's Avro"),
    DEBEZIUM_EAGER("Debezium, JSON, polling each 5 ms"),
    NATIVE("PostgreSQL's own"),
    TOOL("The tool"),
    EQUAL("Equal tables"),
    DIFFERING("100 rows differ"),
    UNTRACKED("Without tracking"),
    TRACKED("With tracking");

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    String title() {
        return title;
    }

    boolean isTwinrow() {
        return this == TWINROW_PACKED || this == TWINROW_AVRO || this == TWINROW_JSON;
    }

    boolean hasWorker() {
        return compareTo(NATIVE) < 0;
    }

    String converter() {
        return switch (this) {
            case TWINROW_PACKED -> "org.apache.kafka.connect.converters.ByteArrayConverter";
            case TWINROW_AVRO, DEBEZIUM_AVRO -> "io.twinrow.avro.AvroConverter";
            default -> "org.apache.kafka.connect.json.JsonConverter";
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

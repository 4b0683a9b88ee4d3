package io.twinrow.jdbc.foreign;

import static io.twinrow.jdbc.foreign.ForeignType.same;
import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.NANOS;

import io.twinrow.common.value.Scalar;
import io.twinrow.common.value.TimeText;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;

/** The date and time types of Connect and of each of Debezium's {@code time.precision.mode}s. */
final class ForeignTimes {
    private static final String DEBEZIUM = "io.debezium.time.";
    private static final long MILLIS_PER_DAY = 86_400_000;

    /** What Debezium's PostgreSQL connector sends for the infinities. */
    private static final Map<Instant, String> INFINITE_TIMESTAMPS = Map.of(
            Instant.EPOCH.plus(9223372036825200000L, MICROS),
            "infinity",
            Instant.EPOCH.plus(-9223372036832400000L, MICROS),
            "-infinity");

    /** All these days lie long before PostgreSQL's first. */
    private static final Map<Long, String> INFINITE_DATES = Map.of(
            // In its stream.
            -2147472692L, "infinity",
            -2147472691L, "-infinity",
            // In its snapshot, where its worker's time zone can move them by a day.
            -622191235L, "infinity",
            -622191234L, "infinity",
            -622191233L, "infinity",
            -625821273L, "-infinity",
            -625821272L, "-infinity",
            -625821271L, "-infinity");

    private static final Map<String, ForeignType> TYPES = Map.ofEntries(
            Map.entry(Date.LOGICAL_NAME, date(value -> ofEpochDay(Math.floorDiv(number(value), MILLIS_PER_DAY)))),
            Map.entry(Time.LOGICAL_NAME, time(MILLIS)),
            Map.entry(Timestamp.LOGICAL_NAME, timestamp(MILLIS)),
            Map.entry(DEBEZIUM + "Date", date(value -> ofEpochDay(number(value)))),
            Map.entry(DEBEZIUM + "Year", same(Scalar.INT32, "integer")),
            Map.entry(DEBEZIUM + "Time", time(MILLIS)),
            Map.entry(DEBEZIUM + "MicroTime", time(MICROS)),
            Map.entry(DEBEZIUM + "NanoTime", time(NANOS)),
            Map.entry(DEBEZIUM + "Timestamp", timestamp(MILLIS)),
            Map.entry(DEBEZIUM + "MicroTimestamp", timestamp(MICROS)),
            Map.entry(DEBEZIUM + "NanoTimestamp", timestamp(NANOS)),
            Map.entry(DEBEZIUM + "ZonedTime", same(Scalar.ZONED_TIME, "time with time zone")),
            Map.entry(DEBEZIUM + "ZonedTimestamp", same(Scalar.ZONED_TIMESTAMP, "timestamp with time zone")),
            Map.entry(
                    DEBEZIUM + "IsoDate",
                    date(value -> TimeText.ofDate(LocalDate.parse((String) value, DateTimeFormatter.ISO_DATE)))),
            Map.entry(
                    DEBEZIUM + "IsoTime",
                    time(value -> TimeText.ofTime(LocalTime.parse((String) value, DateTimeFormatter.ISO_TIME)
                            .toNanoOfDay()))),
            Map.entry(
                    DEBEZIUM + "IsoTimestamp",
                    timestamp(value -> TimeText.ofTimestamp(
                            LocalDateTime.parse((String) value, DateTimeFormatter.ISO_DATE_TIME)))),
            Map.entry(
                    DEBEZIUM + "MicroDuration",
                    new ForeignType(Scalar.TEXT, "interval", value -> duration(value, MICROS))),
            Map.entry(
                    DEBEZIUM + "NanoDuration",
                    new ForeignType(Scalar.TEXT, "interval", value -> duration(value, NANOS))),
            Map.entry(DEBEZIUM + "Interval", same(Scalar.TEXT, "interval")));

    private ForeignTimes() {}

    /** Also true for time types of later Debezium releases, whose bare numbers would mean nothing. */
    static boolean covers(String schemaName) {
        return schemaName.startsWith(DEBEZIUM) || TYPES.containsKey(schemaName);
    }

    static Optional<ForeignType> of(String schemaName) {
        return Optional.ofNullable(TYPES.get(schemaName));
    }

    private static ForeignType date(Function<Object, String> toText) {
        return new ForeignType(Scalar.DATE, "date", toText);
    }

    private static ForeignType time(ChronoUnit unit) {
        return time(value -> duration(value, unit));
    }

    private static ForeignType time(Function<Object, String> toText) {
        return new ForeignType(Scalar.TIME, "time without time zone", toText);
    }

    private static ForeignType timestamp(ChronoUnit unit) {
        return timestamp(value -> {
            Instant instant = Instant.EPOCH.plus(number(value), unit);
            String infinity = INFINITE_TIMESTAMPS.get(instant);
            return infinity != null ? infinity : TimeText.ofTimestamp(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
        });
    }

    private static ForeignType timestamp(Function<Object, String> toText) {
        return new ForeignType(Scalar.TIMESTAMP, "timestamp without time zone", toText);
    }

    private static String ofEpochDay(long day) {
        String infinity = INFINITE_DATES.get(day);
        return infinity != null ? infinity : TimeText.ofDate(LocalDate.ofEpochDay(day));
    }

    /** Hours, minutes and seconds. A time of MySQL's, like an interval, can be negative or longer than a day. */
    private static String duration(Object value, ChronoUnit unit) {
        Duration signed = Duration.of(number(value), unit);
        Duration length = signed.abs();
        String withinTheHour =
                TimeText.ofTime(length.minusHours(length.toHours()).toNanos()).substring("00".length());
        return (signed.isNegative() ? "-" : "") + (length.toHours() < 10 ? "0" : "") + length.toHours() + withinTheHour;
    }

    @SuppressWarnings("JavaUtilDate") // Connect's own time types are of this class.
    private static long number(Object value) {
        return value instanceof java.util.Date date ? date.getTime() : ((Number) value).longValue();
    }
}

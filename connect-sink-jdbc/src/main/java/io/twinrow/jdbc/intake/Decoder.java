package io.twinrow.jdbc.intake;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.packed.Piece;
import io.twinrow.common.packed.RecordFormat;
import io.twinrow.common.packed.Unpacker;
import io.twinrow.common.record.RecordReader;
import io.twinrow.jdbc.config.SinkConfig;
import io.twinrow.jdbc.foreign.ForeignReader;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** Turns records of any format into changes. */
public final class Decoder {
    private final RecordReader envelopes = new RecordReader();
    private final Unpacker.Tables packedTables = new Unpacker.Tables();
    private final Map<TopicPartition, Unpacker> unpackers = new HashMap<>();
    private final ForeignReader foreign;
    private final Optional<String> transformThatNeedsRows;

    /**
     * What a record has brought.
     *
     * @param offset from where they would be read again
     * @param placement as in {@link Delivery}
     */
    record Decoded(SinkRecord record, List<Change> changes, long offset, int placement) {}

    public Decoder(ForeignReader foreign, SinkConfig config) {
        this.foreign = foreign;
        transformThatNeedsRows = config.transformThatNeedsRows();
    }

    static boolean isOurs(SinkRecord record) {
        return Piece.is(record.value()) || RecordReader.isOurs(record);
    }

    Decoded decode(SinkRecord record, TopicPartition partition) throws SQLException {
        long offset = record.originalKafkaOffset();
        if (Piece.is(record.value())) {
            if (transformThatNeedsRows.isPresent()) {
                throw new ReplicationException(
                        "Topic " + partition.topic(),
                        "its records are packed, and the sink's transform " + transformThatNeedsRows.get()
                                + " would have to see their rows",
                        "remove the transform. To keep it, set " + RecordFormat.OPTION
                                + "=envelope on the source, recopy, and move the sink's offset past the packed records");
            }
            return unpackers
                    .computeIfAbsent(partition, unused -> new Unpacker(packedTables))
                    .add((byte[]) record.value(), offset)
                    .map(pack -> new Decoded(record, pack.changes(), pack.offset(), pack.partitions()))
                    .orElse(new Decoded(record, List.of(), offset, 0));
        }
        // Our envelope without our headers is no foreign record: the reader says what it lacks.
        boolean ours = RecordReader.isOurs(record) || RecordReader.hasEnvelope(record);
        Change change = !ours ? foreign.read(record) : record.value() == null ? null : envelopes.read(record);
        return new Decoded(record, change == null ? List.of() : List.of(change), offset, 0);
    }

    /** The offset of the first record of a pack whose other records are still to come. */
    long unfinishedSince(TopicPartition partition) {
        Unpacker unpacker = unpackers.get(partition);
        return unpacker == null ? Long.MAX_VALUE : unpacker.unfinishedSince().orElse(Long.MAX_VALUE);
    }

    /** A new change shows that the source has given up any pack that it had begun before. */
    void sawNewChange(TopicPartition partition) {
        Unpacker unpacker = unpackers.get(partition);
        if (unpacker != null) {
            unpacker.abandon();
        }
    }
}

package io.twinrow.postgres.drift;

import io.twinrow.common.table.TableId;
import io.twinrow.postgres.state.Packed;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Each table's {@link Sample}. They travel in the offset, so that they can speak of an ALTER that ran while the source
 * was stopped. They stay out of the publication's comment, which every user of the database can read.
 */
public final class Witnesses {
    /** For all tables together, so that an offset stays small. Each table may store one. */
    private static final int MOST_STORED = 1024;

    private final Map<TableId, Sample> byTable = new HashMap<>();
    private String text = "";
    private long writtenEdition = -1;

    /** Reads {@link #text}; throws {@link IllegalArgumentException} if it is damaged. */
    public static Witnesses parse(String text) {
        return text.isEmpty() ? new Witnesses() : Packed.read(text, "its witnesses", Witnesses::read);
    }

    public Sample of(TableId table) {
        return byTable.computeIfAbsent(table, unused -> new Sample(List.of(), Map.of()));
    }

    public String text() {
        long edition = byTable.values().stream().mapToLong(Sample::edition).sum();
        if (edition != writtenEdition) {
            text = Packed.write(this::write);
            writtenEdition = edition;
        }
        return text;
    }

    private void write(DataOutputStream out) throws IOException {
        Map<TableId, Sample> samples = new HashMap<>(byTable);
        samples.values().removeIf(sample -> sample.witnesses().isEmpty());
        out.writeInt(samples.size());
        for (Map.Entry<TableId, Sample> table : samples.entrySet()) {
            out.writeUTF(table.getKey().schema());
            out.writeUTF(table.getKey().name());
            Packed.writeNumbers(out, table.getValue().columns());
            List<Map.Entry<Integer, Integer>> stored = table.getValue().witnesses().entrySet().stream()
                    .limit(Math.max(1, MOST_STORED / samples.size()))
                    .toList();
            out.writeShort(stored.size());
            for (Map.Entry<Integer, Integer> witness : stored) {
                out.writeInt(witness.getKey());
                out.writeInt(witness.getValue());
            }
        }
    }

    private static Witnesses read(DataInputStream in) throws IOException {
        var all = new Witnesses();
        for (int tables = in.readInt(); tables > 0; tables--) {
            var table = new TableId(in.readUTF(), in.readUTF());
            List<Integer> columns = Packed.readNumbers(in);
            Map<Integer, Integer> stored = new LinkedHashMap<>();
            for (int left = in.readShort(); left > 0; left--) {
                stored.put(in.readInt(), in.readInt());
            }
            all.byTable.put(table, new Sample(columns, stored));
        }
        return all;
    }
}

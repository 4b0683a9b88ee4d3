package io.twinrow.system.migration;

import io.twinrow.embedded.Database;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A source table as the migrations have left it. It always has {@code id}, {@code part} and {@code n}, which are all
 * that the application names. Its anchor rows are updated, but never removed unless it is disposable.
 */
public final class Table {
    static final int ANCHORS = 600;

    /** Ids from the sequence start here. */
    static final int FIRST_FREE_ID = 1000;

    /** Each partition takes this many values of {@code part}. The first holds the anchors. */
    static final int PARTITION_WIDTH = 10;

    enum Kind {
        KEYED,
        KEYLESS,
        PARTITIONED,
        PARTITIONED_KEYLESS,
        /** Keyed, and may be truncated or dropped. */
        DISPOSABLE
    }

    public final String name;
    final Kind kind;
    final Map<String, Type> columns = new LinkedHashMap<>();

    /** The numbers of its partitions, but for the first. */
    final List<Integer> partitions = new ArrayList<>();

    private int numbers;

    /** How many rows no write or migration removes. */
    int anchors = ANCHORS;

    Table(String name, Kind kind) {
        this.name = name;
        this.kind = kind;
    }

    /** Two of each kind, filled, in this database. */
    public static List<Table> createIn(Database database) {
        database.execute("CREATE TYPE mood AS ENUM ('calm'); CREATE SEQUENCE ids START " + FIRST_FREE_ID);
        List<Table> tables = Stream.of(Kind.values())
                .flatMap(kind -> Stream.of("_a", "_b")
                        .map(suffix -> new Table(kind.name().toLowerCase(Locale.ROOT) + suffix, kind)))
                .toList();
        tables.forEach(table -> database.execute(table.create()));
        return tables;
    }

    /** They come before the others in the key's order. */
    public void addAnchors(Database database, int count) {
        database.execute("INSERT INTO %s SELECT -g, 0, 0 FROM generate_series(1, %d) g".formatted(name, count));
        anchors += count;
    }

    boolean isPartitioned() {
        return kind == Kind.PARTITIONED || kind == Kind.PARTITIONED_KEYLESS;
    }

    /** Such a table has equal rows, so it can never get a key. */
    boolean isKeyless() {
        return kind == Kind.KEYLESS || kind == Kind.PARTITIONED_KEYLESS;
    }

    /** A number that it has not given out yet. */
    int nextNumber() {
        return ++numbers;
    }

    String create() {
        columns.clear();
        String key = isKeyless() ? "" : isPartitioned() ? ", PRIMARY KEY (id, part)" : ", PRIMARY KEY (id)";
        String create =
                "CREATE TABLE %s (id bigint NOT NULL, part int NOT NULL, n int NOT NULL%s)".formatted(name, key);
        String id = isKeyless() ? "g % 200" : "g";
        return create
                + (isPartitioned() ? " PARTITION BY RANGE (part);" + createPartition(0) : ';' + identity(name))
                + "INSERT INTO %s SELECT %s, g %% 2, 0 FROM generate_series(1, %d) g;".formatted(name, id, ANCHORS);
    }

    String partition(int number) {
        return name + "_p" + number;
    }

    String createPartition(int number) {
        return "CREATE TABLE %s PARTITION OF %s %s;".formatted(partition(number), name, bound(number))
                + identity(partition(number));
    }

    static String bound(int number) {
        return "FOR VALUES FROM (%d) TO (%d)".formatted(number * PARTITION_WIDTH, (number + 1) * PARTITION_WIDTH);
    }

    String identity(String relation) {
        return isKeyless() ? "ALTER TABLE " + relation + " REPLICA IDENTITY FULL;" : "";
    }

    /** Rows for a partition, or for a table that is to become one. */
    static String fill(String relation, int number) {
        return "INSERT INTO %s (id, part, n) SELECT nextval('ids'), %d + g %% %d, g FROM generate_series(1, 30) g;"
                .formatted(relation, number * PARTITION_WIDTH, PARTITION_WIDTH);
    }

    /** One transaction of the application. New rows go where the newest are, and are equal if there is no key. */
    public String write(Random random) {
        String newest =
                "SELECT %%s FROM %s WHERE id >= %d ORDER BY id DESC OFFSET %%d LIMIT 1".formatted(name, FIRST_FREE_ID);
        String oneRow = " WHERE (tableoid, ctid) = (" + newest + ");";
        return """
                INSERT INTO %1$s (id, part, n) SELECT %2$s, coalesce((%3$s), 0), 0 FROM generate_series(1, 2);
                UPDATE %1$s SET n = n + 1 WHERE id = %4$d;
                """.formatted(
                                name,
                                isKeyless() ? "(SELECT nextval('ids'))" : "nextval('ids')",
                                newest.formatted("part", 0),
                                random.nextInt(200))
                + "UPDATE " + name + " SET id = nextval('ids'), n = n + 1"
                + oneRow.formatted("tableoid, ctid", random.nextInt(9))
                + "UPDATE " + name + " SET part = 1" + oneRow.formatted("tableoid, ctid", 10 + random.nextInt(40))
                + "DELETE FROM " + name + oneRow.formatted("tableoid, ctid", random.nextInt(40));
    }
}

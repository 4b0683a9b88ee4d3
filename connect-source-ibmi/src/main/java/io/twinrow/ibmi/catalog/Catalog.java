package io.twinrow.ibmi.catalog;

import static io.twinrow.common.db2i.SystemCatalog.number;

import io.twinrow.common.db2i.SystemCatalog;
import io.twinrow.common.table.KeyChoice.Candidate;
import io.twinrow.common.table.KeyChoice.Origin;
import io.twinrow.common.table.TableId;
import io.twinrow.ibmi.host.ObjectName;
import io.twinrow.ibmi.image.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Db2 for i's catalog. It only reads. */
final class Catalog {
    private static final String FILES = """
            SELECT TABLE_SCHEMA, TABLE_NAME, SYSTEM_TABLE_SCHEMA, SYSTEM_TABLE_NAME, TABLE_TYPE
            FROM QSYS2.SYSTABLES
            WHERE TABLE_TYPE IN ('T', 'P', 'M', 'L', 'V') AND FILE_TYPE = 'D'""";
    private static final String COLUMNS = """
            SELECT COLUMN_NAME, SYSTEM_COLUMN_NAME, DATA_TYPE, LENGTH, NUMERIC_SCALE, "CCSID", IS_NULLABLE,
                   BUFFER_POSITION, BUFFER_LENGTH, COALESCE(DATE_FORMAT, TIME_FORMAT, 'ISO'), HAS_FLDPROC
            FROM QSYS2.SYSCOLUMNS2
            WHERE SYSTEM_TABLE_SCHEMA = ? AND SYSTEM_TABLE_NAME = ?
            ORDER BY ORDINAL_POSITION""";
    private static final String MEMBERS = """
            SELECT SYSTEM_TABLE_MEMBER FROM QSYS2.SYSPARTITIONSTAT
            WHERE SYSTEM_TABLE_SCHEMA = ? AND SYSTEM_TABLE_NAME = ?
            ORDER BY CREATE_TIMESTAMP, PARTITION_NUMBER""";
    private static final String BASED_ON =
            "SELECT BASED_ON_FILES FROM QSYS2.SYSFILES WHERE SYSTEM_TABLE_SCHEMA = ? AND SYSTEM_TABLE_NAME = ?";
    private static final Pattern BASE_FILE =
            Pattern.compile("\"LIBRARY\"\\s*:\\s*\"([^\"]+)\"[^}]*?\"FILE\"\\s*:\\s*\"([^\"]+)\"");

    private final SystemCatalog catalog;

    Catalog(Connection connection) {
        catalog = new SystemCatalog(connection);
    }

    List<FileName> files() throws SQLException {
        return catalog.query(FILES).stream().map(Catalog::fileName).toList();
    }

    Optional<FileName> file(ObjectName system) throws SQLException {
        return about(FILES + " AND SYSTEM_TABLE_SCHEMA = ? AND SYSTEM_TABLE_NAME = ?", system).stream()
                .map(Catalog::fileName)
                .findFirst();
    }

    FileDescription describe(FileName name, boolean ddsKeys) throws SQLException {
        List<Field> fields = new ArrayList<>();
        Set<String> encoded = new HashSet<>();
        Map<String, String> bySystemName = new HashMap<>();
        for (List<String> column : about(COLUMNS, name.system())) {
            fields.add(field(column, fields.size()));
            bySystemName.put(column.get(1), column.get(0));
            if (column.get(10).equals("Y")) {
                encoded.add(column.get(0));
            }
        }
        if (name.kind() != FileName.Kind.PHYSICAL) {
            return new FileDescription(name, fields, encoded, List.of(), List.of(), null, true, basedOn(name));
        }
        List<String> required =
                fields.stream().filter(f -> !f.nullable()).map(Field::name).toList();
        ObjectName file = name.system();
        List<Candidate> keys = sqlKeys(name.table(), required);
        if (ddsKeys && keys.stream().noneMatch(key -> key.origin() == Origin.PRIMARY_KEY)) {
            catalog.ddsKey(file.library(), file.name(), bySystemName)
                    .ifPresent(key -> keys.add(new Candidate(
                            Origin.DDS_KEY,
                            key.name(),
                            key.columns(),
                            key.unique() && required.containsAll(key.columns()))));
        }
        Optional<SystemCatalog.Journaling> journaling = catalog.journaling(file.library(), file.name());
        return new FileDescription(
                name,
                fields,
                encoded,
                about(MEMBERS, file).stream().map(row -> row.get(0)).toList(),
                keys,
                journaling.map(to -> new ObjectName(to.library(), to.journal())).orElse(null),
                journaling.map(SystemCatalog.Journaling::beforeImages).orElse(true),
                List.of());
    }

    boolean exists(ObjectName file, String member) throws SQLException {
        return about(MEMBERS, file).contains(List.of(member));
    }

    List<TableId> parentsOf(TableId table) throws SQLException {
        return catalog.referencesFrom(table).stream()
                .map(SystemCatalog.Reference::parent)
                .toList();
    }

    private List<Candidate> sqlKeys(TableId table, List<String> required) throws SQLException {
        List<Candidate> keys = new ArrayList<>();
        for (SystemCatalog.AccessPath path : catalog.sqlPaths(table)) {
            // Db2 for i keeps NULL out of a primary key even where the column would allow it.
            if (path.primary() || (path.unique() && required.containsAll(path.columns()))) {
                keys.add(new Candidate(
                        path.primary() ? Origin.PRIMARY_KEY : Origin.UNIQUE_INDEX, path.name(), path.columns(), true));
            }
        }
        return keys;
    }

    private List<ObjectName> basedOn(FileName name) throws SQLException {
        return about(BASED_ON, name.system()).stream()
                .flatMap(row -> BASE_FILE.matcher(row.get(0)).results())
                .map(found ->
                        new ObjectName(found.group(1).strip(), found.group(2).strip()))
                .distinct()
                .toList();
    }

    private static FileName fileName(List<String> row) {
        FileName.Kind kind =
                switch (row.get(4)) {
                    case "L" -> FileName.Kind.LOGICAL;
                    case "V" -> FileName.Kind.VIEW;
                    default -> FileName.Kind.PHYSICAL;
                };
        return new FileName(new TableId(row.get(0), row.get(1)), new ObjectName(row.get(2), row.get(3)), kind);
    }

    private static Field field(List<String> row, int index) {
        return new Field(
                row.get(0),
                row.get(2),
                number(row.get(3)),
                number(row.get(4)),
                number(row.get(5)),
                row.get(9),
                row.get(6).equals("Y"),
                index,
                number(row.get(7)) - 1,
                number(row.get(8)));
    }

    private List<List<String>> about(String sql, ObjectName file) throws SQLException {
        return catalog.query(sql, file.library(), file.name());
    }
}

package io.twinrow.common.db2i;

import static io.twinrow.common.db2i.SystemCatalog.quote;

import io.twinrow.common.table.TableId;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The GRANT that the connected profile lacks, if any. Groups and authorization lists count too, so statements are
 * prepared, and never run.
 */
public record Grants(Connection connection) {
    private static final String NOT_AUTHORIZED = "42501";

    public Optional<String> toRead(TableId table) throws SQLException {
        return missing(nameOf(table), "SELECT * FROM " + nameOf(table));
    }

    public Optional<String> toWrite(TableId table, String anyColumn) throws SQLException {
        String name = nameOf(table);
        return missing(
                name,
                "SELECT * FROM " + name,
                "INSERT INTO " + name + " (" + quote(anyColumn) + ") VALUES (DEFAULT)",
                "UPDATE " + name + " SET " + quote(anyColumn) + " = DEFAULT",
                "DELETE FROM " + name);
    }

    private Optional<String> missing(String table, String... probes) throws SQLException {
        List<String> lacking = new ArrayList<>();
        for (String probe : probes) {
            if (isRefused(probe)) {
                lacking.add(probe.substring(0, probe.indexOf(' ')));
            }
        }
        return lacking.isEmpty()
                ? Optional.empty()
                : Optional.of("GRANT " + String.join(", ", lacking) + " ON " + table + " TO "
                        + quote(connection.getMetaData().getUserName()));
    }

    private boolean isRefused(String statement) throws SQLException {
        try {
            connection.prepareStatement(statement).close();
            return false;
        } catch (SQLException e) {
            // Other objections of these classes are to the probe, such as that its column has no default.
            if (!String.valueOf(e.getSQLState()).matches("(42|23).*")) {
                throw e;
            }
            return NOT_AUTHORIZED.equals(e.getSQLState());
        }
    }

    private static String nameOf(TableId table) {
        return quote(table.schema()) + '.' + quote(table.name());
    }
}

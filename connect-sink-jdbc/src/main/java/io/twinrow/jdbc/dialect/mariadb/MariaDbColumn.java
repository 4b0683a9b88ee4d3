package io.twinrow.jdbc.dialect.mariadb;

import io.twinrow.jdbc.dialect.Respelling;
import io.twinrow.jdbc.schema.TargetColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column, with what the SQL needs to know of it.
 *
 * @param type as {@code information_schema} spells it
 * @param collation null unless it holds characters
 * @param touchedByUpdates whether the server sets it in an update that does not
 */
record MariaDbColumn(
        TargetColumn column,
        String type,
        Storage storage,
        @Nullable String collation,
        boolean touchedByUpdates) {

    static final String QUERY = """
            SELECT column_name, column_type, is_nullable = 'YES', collation_name, lower(extra), column_default
            FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position""";

    private static final Pattern QUOTED = Pattern.compile("'(.*)'", Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("''|\\\\.");

    static MariaDbColumn read(ResultSet row, Server server) throws SQLException {
        String type = row.getString(2);
        Storage storage = Storage.of(type);
        String extra = Objects.requireNonNullElse(row.getString(5), "");
        String shown = row.getString(6);
        boolean hasDefault = shown != null && !(server.isMariaDb() && shown.equals("NULL"));
        var column = new TargetColumn(
                row.getString(1),
                storage.sqlType(),
                text -> objection(storage, text),
                row.getBoolean(3),
                hasDefault || extra.contains("auto_increment"),
                extra.matches(".*(virtual|stored) generated.*")
                        ? TargetColumn.Access.GENERATED
                        : TargetColumn.Access.WRITABLE,
                hasDefault && !extra.contains("default_generated") ? constant(shown, storage, server) : null);
        return new MariaDbColumn(column, type, storage, row.getString(4), extra.contains("on update"));
    }

    private static @Nullable String objection(Storage storage, String text) {
        try {
            storage.held(text);
            return null;
        } catch (UnfitException e) {
            return e.getMessage();
        }
    }

    /** A default as canonical text, or null for an expression. MariaDB shows it as SQL, and MySQL as it is. */
    private static @Nullable String constant(String shown, Storage storage, Server server) throws UnfitException {
        String text = shown;
        Matcher quoted = QUOTED.matcher(shown);
        if (server.isMariaDb() && quoted.matches()) {
            text = ESCAPE.matcher(quoted.group(1))
                    .replaceAll(escape -> Matcher.quoteReplacement(unescape(escape.group())));
        } else if (server.isMariaDb() && storage.isText()) {
            return null;
        }
        return objection(storage, text) == null ? storage.held(text) : null;
    }

    private static String unescape(String escape) {
        return switch (escape) {
            case "\\n" -> "\n";
            case "\\r" -> "\r";
            case "\\0" -> "\0";
            default -> escape.substring(1);
        };
    }

    String name() {
        return column.name();
    }

    String quoted() {
        return Backticks.name(name());
    }

    /** For a NULL, an AUTO_INCREMENT or TIMESTAMP column would make up a value. */
    @Nullable
    String held(@Nullable String text) throws UnfitException {
        if (text == null && !column.nullable()) {
            throw new UnfitException("column " + name() + " must not be NULL");
        }
        try {
            return text == null ? null : storage.held(text);
        } catch (UnfitException e) {
            throw new UnfitException("the value of column " + name() + ' ' + e.getMessage());
        }
    }

    Respelling respelling() {
        return texts -> {
            List<String> held = new ArrayList<>();
            for (String text : texts) {
                held.add(objection(storage, text) == null ? storage.held(text) : text);
            }
            return held;
        };
    }

    @Nullable
    Object parameter(@Nullable String held) {
        return held == null ? null : storage.parameter(held);
    }

    /** The type that stages a value. Text stays as it came, and takes no room in a row that is limited to 64 kB. */
    String stagedType() {
        if (storage.isText()) {
            return "longtext CHARACTER SET utf8mb4";
        }
        return storage instanceof Storage.Bytes ? "longblob" : type;
    }

    String ownType() {
        return collation == null ? type : type + " COLLATE " + collation;
    }

    /** A stored or staged value in the form that is equal only for identical values. */
    String exact(String value) {
        return storage.isText() ? "CAST(CONVERT(" + value + " USING utf8mb4) AS BINARY)" : value;
    }

    /** A wanted value in the form that an index on this column can look up. */
    String indexable(String value) {
        return collation == null
                ? value
                : "CONVERT(%s USING %s) COLLATE %s".formatted(value, collation.replaceFirst("_.*", ""), collation);
    }
}

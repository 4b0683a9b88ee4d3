package io.twinrow.jdbc.dialect.mariadb;

import io.twinrow.common.table.SqlType;
import io.twinrow.jdbc.dialect.mapped.Room;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes a table's columns fit a row. The server counts each string at its declared size, twice: against 65,535 bytes,
 * and against half a page for those too short to be stored apart. A LONGTEXT takes little of either.
 */
final class RowRoom {
    private static final int ROW_BYTES = 64_000;
    private static final int PAGE_BYTES = 7_800;
    private static final int LONGEST_IN_PAGE = 255;
    private static final int MOST_COLUMNS = 1_000;

    /** What a value that is stored apart may leave in the page. */
    private static final int APART = 41;

    private static final Pattern STRING = Pattern.compile("(?:var)?(char|binary)\\((\\d+)\\)");

    private RowRoom() {}

    /** Takes the types of all the table's columns, and the names of those that may become LONGTEXT. */
    static void fit(Map<String, String> types, Collection<String> free) {
        UnaryOperator<String> apart = type -> type.contains("char(") ? "longtext" : type;
        new Room(RowRoom::inRow, apart).fit(types, free, ROW_BYTES);
        new Room(RowRoom::inPage, apart).fit(types, free, PAGE_BYTES);
    }

    /** Whether a table can have columns of these types. */
    static boolean holds(List<String> types) {
        return types.stream().mapToInt(RowRoom::inPage).sum() <= PAGE_BYTES && types.size() <= MOST_COLUMNS;
    }

    private static int inRow(String type) {
        Matcher string = STRING.matcher(type);
        if (string.matches()) {
            return Integer.parseInt(string.group(2)) * (string.group(1).equals("char") ? 4 : 1) + 2;
        }
        return type.startsWith("decimal")
                ? SqlType.parse(type.replaceFirst(" .*", "")).modifiers().get(0) / 2 + 2
                : isLarge(type) ? 12 : 9;
    }

    private static int inPage(String type) {
        return isLarge(type) || inRow(type) > LONGEST_IN_PAGE + 2 ? APART : inRow(type);
    }

    private static boolean isLarge(String type) {
        return type.matches("[a-z]*(text|blob)|json");
    }
}

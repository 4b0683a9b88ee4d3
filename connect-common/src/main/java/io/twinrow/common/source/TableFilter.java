package io.twinrow.common.source;

import io.twinrow.common.mark.WriteMark;
import io.twinrow.common.table.NamePatterns;
import io.twinrow.common.table.TableId;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;

/** Which tables and columns a source captures. */
public record TableFilter(NamePatterns included, NamePatterns excluded, NamePatterns excludedColumns) {
    public boolean captures(TableId table) {
        String name = table.qualifiedName();
        return !table.schema().equalsIgnoreCase(WriteMark.OWN_SCHEMA)
                && (included.isEmpty() || included.matches(name))
                && !excluded.matches(name);
    }

    /** Whether an include pattern is just this table's name, with or without escapes. */
    public boolean names(TableId table) {
        return included.patterns().stream()
                .anyMatch(pattern -> pattern.pattern().replace("\\", "").equalsIgnoreCase(table.qualifiedName()));
    }

    public boolean captures(TableId table, String column) {
        return excludedColumns.isEmpty() || !excludedColumns.matches(table.qualifiedName() + '.' + column);
    }

    /** The include patterns that match none of the database's tables. Each is an error. */
    public List<String> unmatched(Collection<TableId> tables) {
        return included.patterns().stream()
                .filter(pattern -> tables.stream()
                        .noneMatch(
                                table -> pattern.matcher(table.qualifiedName()).matches()))
                .map(Pattern::pattern)
                .toList();
    }
}

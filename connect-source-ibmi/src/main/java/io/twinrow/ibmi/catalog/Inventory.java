package io.twinrow.ibmi.catalog;

import io.twinrow.common.lifecycle.SourceOffset;
import io.twinrow.common.source.IdleExclusion;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.source.TableFilter;
import io.twinrow.common.table.NamePatterns;
import io.twinrow.common.table.Names;
import io.twinrow.common.table.TableId;
import io.twinrow.ibmi.host.ApiJob;
import io.twinrow.ibmi.host.ObjectName;
import io.twinrow.ibmi.journal.RemoteSystem;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a configuration captures on a host. Taking it changes nothing.
 *
 * @param passedOver the logical files and views that a pattern matches, and that are not captured
 * @param leaks the exclusions that would let data through. They always keep the source from starting
 * @param problems the others of the options and the journals; each file has its own. A running source outlives them
 */
public record Inventory(
        List<CapturedFile> files,
        Set<TableId> passedOver,
        List<Problem> leaks,
        List<Problem> problems,
        List<String> warnings) {
    private static final int MOST_NAMED = 5;

    /**
     * For a caller without the offset.
     *
     * @param listed what the source has captured. The options may go on naming a file of these that has been deleted
     */
    public static Inventory take(CaptureRules rules, Database database, ApiJob job, Set<TableId> listed)
            throws SQLException, IOException {
        Inventory inventory = ofFiles(rules, database, Map.of(), listed);
        List<ObjectName> journals = inventory.files.stream()
                .flatMap(file -> Stream.ofNullable(file.description().journal()))
                .distinct()
                .toList();
        for (ObjectName journal : journals) {
            var fitness = JournalFitness.of(job, journal, rules.options());
            inventory.problems.addAll(fitness.problems());
            inventory.warnings.addAll(fitness.warnings());
            // A refused sign-on is not tried again for the next journal.
            if (inventory.problems.stream()
                    .noneMatch(problem -> problem.option().equals(RemoteSystem.USER))) {
                rules.remote()
                        .flatMap(system -> JournalFitness.ofRemote(system, journal, job.text()))
                        .ifPresent(inventory.problems::add);
            }
        }
        if (rules.options().isSingleTopic() && journals.size() > 1) {
            inventory.problems.add(JournalFitness.noCommonOrder(journals));
        }
        return inventory;
    }

    /**
     * Leaves the journals unchecked.
     *
     * @param omitted the columns that were left out or masked in each file before. A deleted file keeps its exclusions valid
     */
    public static Inventory ofFiles(CaptureRules rules, Database database, Map<TableId, List<String>> omitted)
            throws SQLException {
        return ofFiles(rules, database, omitted, Set.of());
    }

    private static Inventory ofFiles(
            CaptureRules rules, Database database, Map<TableId, List<String>> omitted, Set<TableId> listed)
            throws SQLException {
        List<FileName> all = database.files();
        Set<TableId> existing = all.stream().map(FileName::table).collect(Collectors.toSet());
        List<TableId> deleted = listed.stream()
                .filter(table -> !existing.contains(new TableId(table.schema(), table.name())))
                .toList();
        List<FileName> selected = all.stream().filter(rules::selects).toList();
        Set<TableId> passedOver = all.stream()
                .filter(name -> rules.options().filter().captures(name.table()) && !rules.selects(name))
                .map(FileName::table)
                .collect(Collectors.toSet());
        var inventory =
                new Inventory(new ArrayList<>(), passedOver, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        SourceOffset.whyTooMany(selected.size())
                .ifPresent(cause -> inventory.problems.add(new Problem(
                        SourceOptions.TABLE_INCLUDE_LIST,
                        "Source " + rules.options().name(),
                        cause,
                        SourceOffset.SPLIT_TABLES)));
        // A source that has begun goes on, so only a new one is spared the descriptions.
        if (!inventory.problems.isEmpty() && omitted.isEmpty() && listed.isEmpty()) {
            return inventory;
        }
        for (FileDescription description : database.describe(selected, rules.ddsKeys())) {
            inventory.files.add(new CapturedFile(description, rules, database.names()));
        }
        inventory.files.sort(
                Comparator.comparing(file -> file.description().name().table().qualifiedName()));

        inventory.checkNames(
                rules,
                Stream.concat(all.stream().map(FileName::table), deleted.stream())
                        .toList(),
                deleted);
        inventory.checkExclusions(rules, database, all, omitted, deleted);
        return inventory;
    }

    public List<CapturedMember> members() {
        return files.stream().flatMap(file -> file.members().stream()).toList();
    }

    public List<Problem> allProblems() {
        return Stream.of(leaks.stream(), problems.stream(), files.stream().flatMap(file -> file.problems().stream()))
                .flatMap(some -> some)
                .toList();
    }

    private void checkNames(CaptureRules rules, List<TableId> tables, List<TableId> deleted) {
        SourceOptions options = rules.options();
        String remedy = "correct it: a name is LIBRARY.FILE, the long SQL name if the file has one";
        List<String> unmatched = options.filter().unmatched(tables);
        for (String pattern : options.filter()
                .unmatched(tables.stream()
                        .filter(table -> !passedOver.contains(table))
                        .toList())) {
            problems.add(
                    unmatched.contains(pattern)
                            ? new Problem(
                                    SourceOptions.TABLE_INCLUDE_LIST,
                                    pattern,
                                    "it matches no file that the user can see",
                                    remedy)
                            : new Problem(
                                    SourceOptions.TABLE_INCLUDE_LIST,
                                    pattern,
                                    "it matches only logical files and views, whose changes no journal has",
                                    "capture their physical files, or set snapshot.mode=initial_only to copy them once"));
        }
        if (!passedOver.isEmpty()) {
            warnings.add("Logical files and views are not captured, since no journal has their changes: "
                    + passedOver.stream()
                            .map(TableId::qualifiedName)
                            .sorted()
                            .limit(MOST_NAMED)
                            .collect(Collectors.joining(", "))
                    + (passedOver.size() > MOST_NAMED ? " and " + (passedOver.size() - MOST_NAMED) + " more" : ""));
        }
        List<String> names = tables.stream().map(TableId::qualifiedName).toList();
        for (String table : options.keyColumns().tables()) {
            if (Names.find(names, table).isEmpty()) {
                problems.add(new Problem(SourceOptions.MESSAGE_KEY_COLUMNS, table, "there is no such file", remedy));
            }
        }
        // An old request may outlive its file.
        options.recopyRequests().tokens().keySet().stream()
                .filter(table -> Names.find(names, table).isEmpty())
                .forEach(table ->
                        warnings.add(SourceOptions.RECOPY_REQUESTS + " names " + table + ", which is no file"));
        List<String> columns = files.stream()
                .flatMap(file -> columnsOf(file.description()).stream())
                .toList();
        List<String> starts =
                deleted.stream().map(table -> table.qualifiedName() + '.').toList();
        for (Pattern pattern : new NamePatterns(rules.ccsids().unmatchedBy(columns))
                .unmatchedAfter(starts)
                .patterns()) {
            problems.add(new Problem(
                    CcsidOverrides.OPTION,
                    pattern,
                    "it matches no column of a captured file",
                    "correct it: it must match the whole of LIBRARY.FILE.COLUMN"));
        }
    }

    private void checkExclusions(
            CaptureRules rules,
            Database database,
            List<FileName> all,
            Map<TableId, List<String>> omitted,
            List<TableId> deleted)
            throws SQLException {
        TableFilter filter = rules.options().filter();
        List<String> columns = new ArrayList<>();
        files.forEach(file -> columns.addAll(columnsOf(file.description())));
        if (!IdleExclusion.ofColumns(rules.options(), columns).isEmpty()) {
            // A file that is left out for a while keeps its column patterns.
            List<FileName> leftOut = all.stream()
                    .filter(name -> filter.included().matches(name.table().qualifiedName()))
                    .filter(name -> !rules.selects(name))
                    .toList();
            database.describe(leftOut, false).forEach(file -> columns.addAll(columnsOf(file)));
        }
        Set<TableId> tables = all.stream().map(FileName::table).collect(Collectors.toCollection(LinkedHashSet::new));
        omitted.forEach((table, names) -> names.stream()
                .filter(name -> !tables.contains(new TableId(table.schema(), table.name())))
                .forEach(name -> columns.add(table.qualifiedName() + '.' + name)));
        Stream.of(
                        IdleExclusion.ofColumns(rules.options(), columns, deleted),
                        IdleExclusion.ofRows(
                                rules.options(),
                                Stream.of(tables, omitted.keySet(), deleted)
                                        .flatMap(Collection::stream)
                                        .toList()),
                        IdleExclusion.ofTables(filter, tables, Map.of()))
                .flatMap(List::stream)
                .forEach(idle -> leaks.add(new Problem(idle.option(), idle.subject(), idle.cause(), idle.remedy())));
    }

    private static List<String> columnsOf(FileDescription file) {
        return file.fields().stream()
                .map(field -> file.name().table().qualifiedName() + '.' + field.name())
                .toList();
    }
}

package io.twinrow.jdbc.dialect.mariadb;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.twinrow.common.Groups;
import io.twinrow.common.change.Row;
import io.twinrow.jdbc.dialect.Index;
import io.twinrow.jdbc.dialect.Obstacles;
import io.twinrow.jdbc.dialect.Refusal;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.dialect.Sql;
import io.twinrow.jdbc.dialect.mapped.MappedColumn;
import io.twinrow.jdbc.dialect.mapped.MappedRows;
import io.twinrow.jdbc.dialect.mapped.MappedTable;
import io.twinrow.jdbc.dialect.mapped.Phrase;
import io.twinrow.jdbc.dialect.mapped.Refusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sets of rows, joined to a staging table. No upsert is used, since the server's would act on any unique index.
 *
 * <p>A row has no address here, so a join changes every match of an image. It therefore takes only the images that want
 * all their matches; the others each get a statement with a LIMIT. So do all that are too wide to be staged.
 */
final class MariaDbRows extends MappedRows<MariaDbRows.Copy> {
    private final MariaDbDialect mariaDb;
    private final Staging staging;

    /** One of an image's matches, of which there are {@code found} or more. */
    record Copy(Row image, int number, int found) {}

    /** What to do to a number of an image's matches. A delete has no values. */
    private record Act(Row image, Row values, int copies) {}

    MariaDbRows(MariaDbDialect dialect, MappedTable table, RowShape shape) throws SQLException {
        super(dialect, table, shape);
        mariaDb = dialect;
        staging = new Staging(dialect);
    }

    @Override
    protected boolean needsNoLocating(List<Row> images, List<Row> values) {
        boolean unique = search(images.get(0)).unique();
        return images.size() == 1
                ? unique || !shape.distinctRows()
                : unique && Staging.holds(joinOf(images.get(0)), sentIn(values.get(0)));
    }

    @Override
    protected Map<Row, List<Copy>> locate(Map<Row, Integer> limits) throws SQLException {
        List<Row> images = List.copyOf(limits.keySet());
        Join join = joinOf(images.get(0));
        int[] counts = new int[images.size()];
        if (images.size() == 1 || !Staging.holds(join, List.of())) {
            int limit = Collections.max(limits.values()) + 1;
            for (int i = 0; i < counts.length; i++) {
                Phrase query = join.where(new Phrase("SELECT 1 FROM " + name), images.get(i));
                counts[i] = query(query.add(" LIMIT " + limit), row -> true).size();
            }
        } else {
            staging.load(
                    join,
                    List.of(),
                    images.stream().map(MariaDbRows::sentValues).toList());
            sql.query(
                    "SELECT %1$s, count(*) FROM %2$s GROUP BY %1$s".formatted(Staging.NUMBER, join.from()),
                    row -> counts[row.getInt(1) - 1] = row.getInt(2));
        }
        Map<Row, List<Copy>> found = new HashMap<>();
        for (int i = 0; i < counts.length; i++) {
            Row image = images.get(i);
            int count = counts[i];
            found.put(
                    image,
                    IntStream.range(0, Math.min(count, limits.getOrDefault(image, 0)))
                            .mapToObj(number -> new Copy(image, number, count))
                            .toList());
        }
        return found;
    }

    @Override
    protected int updateMatches(List<Match<Copy>> matches) throws SQLException {
        return act(matches, held(matches.stream().map(Match::values).toList()), false);
    }

    @Override
    protected int deleteMatches(List<Match<Copy>> matches) throws SQLException {
        return act(matches, matches.stream().map(Match::values).toList(), true);
    }

    private int act(List<Match<Copy>> matches, List<Row> values, boolean deletes) throws SQLException {
        Collection<List<Integer>> byImage = Groups.of(
                IntStream.range(0, matches.size()).boxed().toList(),
                i -> matches.get(i).image());
        Join join = joinOf(matches.get(0).image());
        boolean stages = byImage.size() > 1 && Staging.holds(join, sentIn(values.get(0)));
        List<Act> joined = new ArrayList<>();
        List<Act> limited = new ArrayList<>();
        for (List<Integer> wanting : byImage) {
            Match<Copy> first = matches.get(wanting.get(0));
            int found = first.address() == null ? 1 : first.address().found();
            for (List<Row> same :
                    Groups.of(wanting.stream().limit(found).map(values::get).toList(), row -> row)) {
                (same.size() == found && stages ? joined : limited)
                        .add(new Act(first.image(), same.get(0), same.size()));
            }
        }
        String now = deletes ? null : now();
        int total = joined.isEmpty() ? 0 : actOnAll(join, joined, deletes, now);
        for (Act act : limited) {
            Phrase start = deletes ? new Phrase("DELETE FROM " + name) : update("", assignments(act.values(), now));
            total += mariaDb.server()
                    .fitting(join.where(start, act.image()).add(" LIMIT " + act.copies()))
                    .update(sql);
        }
        return total;
    }

    private int actOnAll(Join join, List<Act> acts, boolean deletes, @Nullable String now) throws SQLException {
        List<MappedColumn> assigned = sentIn(acts.get(0).values());
        staging.load(
                join,
                assigned,
                acts.stream()
                        .map(act -> concat(sentValues(act.image()), sentValues(act.values())))
                        .toList());
        Phrase statement = deletes
                ? new Phrase("DELETE " + name + " FROM " + join.from())
                : updateJoined(join, assigned, acts.get(0).values(), now);
        int count = statement.update(sql);
        if (!search(acts.get(0).image()).unique()
                && count != acts.stream().mapToInt(Act::copies).sum()) {
            throw Obstacles.changedMeanwhile(table.id());
        }
        return count;
    }

    private Phrase updateJoined(Join join, List<MappedColumn> assigned, Row values, @Nullable String now) {
        var update = new Phrase(IntStream.range(0, assigned.size())
                .mapToObj(i -> dialect.name(table, assigned.get(i).name()) + " = "
                        + Staging.column(join.columns().size() + i))
                .collect(joining(", ", "UPDATE " + join.from() + " SET ", "")));
        if (now != null) {
            String timestamp = requireNonNull(shape.timestampColumn());
            update.add(", " + dialect.name(table, timestamp) + " = ")
                    .add(table.column(timestamp).mapping(), now);
        }
        return update.add(
                dialect.keeping(table, columns, assignments(values, now).keySet()));
    }

    @Override
    public Optional<Row> read(Row image) throws SQLException {
        Row findable = findable(image);
        if (findable == null) {
            return Optional.empty();
        }
        String order = shape.newestColumn() == null
                ? ""
                : " ORDER BY CAST(" + dialect.name(table, shape.newestColumn()) + " AS BINARY) DESC";
        Phrase query = joinOf(image).where(new Phrase(select()), findable).add(order + " LIMIT 1");
        return query(query, row -> MappedColumn.read(columns, row)).stream().findFirst();
    }

    /** Foreign keys are checked row by row, which rows that refer to each other cannot pass. */
    @Override
    public void clear(boolean gently) throws SQLException {
        boolean onlySelfReferences = shape.table().foreignKeys().children().equals(Set.of(table.id()));
        if (onlySelfReferences) {
            sql.execute("SET foreign_key_checks = 0");
        }
        // A failure here ends the session, and with it the setting.
        super.clear(gently);
        if (onlySelfReferences) {
            sql.execute("SET foreign_key_checks = 1");
        }
    }

    /** The server quotes the value first, and MySQL puts the table's name before the index's. */
    @Override
    public Optional<Refusal> explain(SQLException failure, Row row) {
        String names = String.valueOf(failure.getMessage())
                .replaceFirst("(?s).* for (key '(" + Pattern.quote(table.id().name()) + "\\.)?|column )", "");
        return Refusals.explain(failure, names, table, this::looseCollation);
    }

    private String looseCollation(Index index) {
        return index.columns().stream()
                .map(column -> table.column(column).collation())
                .filter(collation -> collation != null && !collation.matches(".*_(nopad|0900)_bin"))
                .findFirst()
                .map(collation -> ", or one that its collation " + collation + " does not tell apart")
                .orElse("");
    }

    @Override
    protected List<Row> held(List<Row> rows) throws SQLException {
        List<Row> held = super.held(rows);
        for (int i : sent(rows.get(0))) {
            if (Storage.isOpaque(columns.get(i).mapping())) {
                staging.requireKept(
                        columns.get(i),
                        held.stream()
                                .map(row -> row.get(i))
                                .filter(Objects::nonNull)
                                .distinct()
                                .toList());
            }
        }
        return held;
    }

    private <T> List<T> query(Phrase query, Sql.Reader<T> reader) throws SQLException {
        return sql.query(mariaDb.server().fitting(query).text(), reader, query.values());
    }

    private Join joinOf(Row image) {
        return new Join(
                dialect,
                table,
                Arrays.stream(sent(image)).boxed().toList(),
                sentIn(image),
                search(image).index(),
                shape.deletedColumn());
    }

    private List<MappedColumn> sentIn(Row row) {
        return Arrays.stream(sent(row)).mapToObj(columns::get).toList();
    }

    private static Row sentValues(Row row) {
        return row.isComplete() ? row : row.project(sent(row));
    }

    private static Row concat(Row first, Row second) {
        @Nullable String[] values = new String[first.size() + second.size()];
        Arrays.setAll(values, i -> i < first.size() ? first.get(i) : second.get(i - first.size()));
        return Row.of(values);
    }
}

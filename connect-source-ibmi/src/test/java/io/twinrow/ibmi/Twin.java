package io.twinrow.ibmi;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Row;
import io.twinrow.common.notice.Notice;
import io.twinrow.common.notice.TableState;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.Position;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A strict model of a sink. It drops repeats by position, stages a repeated copy until its notice, and fails at once on
 * a change whose old row it does not hold, or on a unique key that repeats. So it judges every step, not only the end.
 */
final class Twin {
    private static final class Table {
        Map<Object, Deque<Row>> rows = new HashMap<>();
        Map<Object, Deque<Row>> staged;
        boolean abandoned;
        Position last = Position.START;
        Position epoch = Position.START;

        void enter(Epoch next) {
            if (next.position().isAfter(epoch)) {
                epoch = next.position();
                abandoned = false;
                rows.values().removeIf(Deque::isEmpty);
                staged = next.cause().isCopy() && !rows.isEmpty() ? new HashMap<>() : null;
                rows = staged == null ? new HashMap<>() : rows;
            }
        }
    }

    private final Map<TableId, Table> tables = new HashMap<>();
    private final List<Change> applied = new ArrayList<>();
    private final List<Notice> notices = new ArrayList<>();

    List<Notice> notices() {
        return notices;
    }

    List<Change> applied() {
        return applied;
    }

    List<String> rows(TableId id) {
        return tables.getOrDefault(id, new Table()).rows.values().stream()
                .flatMap(Deque::stream)
                .map(Twin::text)
                .sorted()
                .toList();
    }

    static String text(Row row) {
        return IntStream.range(0, row.size())
                .mapToObj(i -> row.isSent(i) ? String.valueOf(row.get(i)) : "?")
                .collect(joining("|"));
    }

    void apply(Notice notice) {
        notices.add(notice);
        Table table = tables.computeIfAbsent(notice.table(), id -> new Table());
        if (notice.state() == TableState.STREAMING) {
            assertThat(notice.position()).isGreaterThanOrEqualTo(notice.epoch().position());
            table.enter(notice.epoch());
            if (table.staged != null
                    && !table.abandoned
                    && table.epoch.equals(notice.epoch().position())) {
                table.rows = table.staged;
                table.staged = null;
            }
        } else if (notice.state() != TableState.COPYING) {
            table.abandoned = table.staged != null;
        }
    }

    void apply(Change change) {
        Table table = tables.computeIfAbsent(change.layout().table(), id -> new Table());
        if (!change.position().isAfter(table.last)) {
            return;
        }
        table.last = change.position();
        applied.add(change);
        Epoch epoch = change.provenance().epoch();
        assertThat(epoch.position()).isGreaterThanOrEqualTo(table.epoch).isLessThanOrEqualTo(change.position());
        table.enter(epoch);
        assertThat(table.abandoned).as("%s is of an abandoned copy", change).isFalse();
        Map<Object, Deque<Row>> rows = table.staged != null ? table.staged : table.rows;
        Row after = change.after();
        if (after != null && !after.isComplete()) {
            Row held = rows.getOrDefault(identity(change, after), new ArrayDeque<>())
                    .peek();
            if (held == null && change.provenance().isLoose()) {
                return;
            }
            assertThat(held).as("the row of %s", change).isNotNull();
            after = after.filledFrom(held);
        }
        if (change.provenance().isLoose()) {
            assertThat(change.layout().key().trusted()).isTrue();
            rows.remove(identity(change, change.before() != null ? change.before() : change.after()));
        } else if (change.before() != null) {
            remove(rows, change);
        }
        if (change.after() != null) {
            Deque<Row> same = rows.computeIfAbsent(identity(change, change.after()), key -> new ArrayDeque<>());
            same.add(after);
            if (change.layout().key().trusted()) {
                assertThat(same).as("rows with one unique key").hasSize(1);
            }
        }
    }

    private static void remove(Map<Object, Deque<Row>> rows, Change change) {
        Deque<Row> same = rows.getOrDefault(identity(change, change.before()), new ArrayDeque<>());
        Row found = same.poll();
        assertThat(found != null && found.agreesWith(change.before()))
                .as("%s of %s finds its row, not %s", change.operation(), change.before(), found)
                .isTrue();
    }

    private static Object identity(Change change, Row row) {
        Layout layout = change.layout();
        return layout.key().trusted() ? row.project(layout.keyIndexes()) : row;
    }
}

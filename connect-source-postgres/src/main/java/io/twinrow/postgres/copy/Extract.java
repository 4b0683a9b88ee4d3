package io.twinrow.postgres.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Provenance;
import io.twinrow.common.change.Row;
import io.twinrow.common.position.Epoch;
import io.twinrow.common.position.Position;
import io.twinrow.common.source.Emitter;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.common.table.Layout;
import io.twinrow.common.table.TableId;
import io.twinrow.postgres.catalog.Shape;
import io.twinrow.postgres.server.Session;
import io.twinrow.postgres.server.Visibility;
import io.twinrow.postgres.state.Outlet;
import io.twinrow.postgres.state.Tables;
import io.twinrow.postgres.tracking.VersionedCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The queries that read a table in one shape, and the changes that their rows make. */
final class Extract {
    private static final String VERSIONS =
            "SELECT attnum, xmin FROM pg_attribute WHERE attrelid = ?::oid AND attrelid = ?::regclass AND attnum > 0";

    private final TableId table;
    private final Shape shape;
    private final Layout layout;
    private final @Nullable VersionedCopy versions;
    private final List<String> values;

    Extract(Shape shape, Layout layout, @Nullable VersionedCopy versions) {
        table = layout.table();
        this.shape = shape;
        this.layout = layout;
        this.versions = versions;
        values = new ArrayList<>(TableReader.valuesOf(layout));
        if (versions != null) {
            values.add(versions.versionValue());
        }
    }

    /** For a table whose changes flow, as the catalog last showed it. */
    static Extract of(Tables tables, TableId table, Line line) throws SQLException {
        Tables.View view = requireNonNull(tables.view(table));
        Layout layout = tables.intern(view.latest().layout(table, line.catalog().types()));
        return new Extract(
                view.latest(),
                layout,
                VersionedCopy.of(line.session(), line.catalog().plan(requireNonNull(view.table())), layout));
    }

    Shape shape() {
        return shape;
    }

    Layout layout() {
        return layout;
    }

    /**
     * Locks what is to be read and then takes the snapshot, so that no rewrite or truncate can come between them.
     *
     * @param from what to lock
     * @param streamed transactions whose changes the stream has dealt with. A commit is streamed before queries see it
     * @return what the snapshot sees; nothing if it lacks one of those, or the columns are no longer these
     */
    Optional<Visibility> begin(Session session, String from, Collection<Long> streamed) throws SQLException {
        session.beginWithOneSnapshot();
        // It gives up before the server looks for deadlocks, so that it never makes the application a victim.
        session.execute("SET LOCAL lock_timeout = '500ms'; LOCK " + from + " IN ACCESS SHARE MODE");
        Visibility visibility = Visibility.of(session);
        Set<Map.Entry<Integer, Long>> found = Set.copyOf(session.query(
                VERSIONS, row -> Map.entry(row.getInt(1), row.getLong(2)), shape.oid(), Session.quote(table)));
        boolean same = shape.captured().stream()
                .allMatch(field -> found.contains(
                        Map.entry(field.number(), field.attribute().version())));
        return same && streamed.stream().allMatch(visibility::sees) ? Optional.of(visibility) : Optional.empty();
    }

    String from() {
        return shape.from(table);
    }

    /** The condition for the rows whose changes are captured. A leaf that is published by itself may not have joined. */
    String ofCapturedLeaves() {
        return shape.byRoot() || !shape.isPartitioned()
                ? "true"
                : shape.leaves(false).stream()
                        .map(Object::toString)
                        .collect(joining(",", "t.tableoid = ANY ('{", "}'::pg_catalog.oid[])"));
    }

    /** The rest of the query calls the table {@code t}. */
    TableReader rows(Session session, String from, String rest) throws SQLException {
        return new TableReader(
                session, "SELECT " + String.join(", ", values) + " FROM " + from + " t " + rest, values.size());
    }

    /** A first copy of a tracked table is followed by the deletes that another site may not have heard of. */
    boolean hasTombstones(Epoch epoch) {
        return versions != null && epoch.cause() == Epoch.Cause.FIRST_COPY;
    }

    /** Each has its row's key as its first value. */
    TableReader tombstones(Session session, String afterKey, String rest) throws SQLException {
        return new TableReader(session, requireNonNull(versions).tombstoneQuery(from(), afterKey) + ' ' + rest, 2);
    }

    Change change(Operation operation, Row row, Provenance provenance) {
        return versions == null
                ? new Change(layout, operation, null, row, provenance)
                : versions.row(operation, row, provenance);
    }

    /** It names a row that a target may never have had. Null for one from when the table had another key. */
    @Nullable
    Change tombstone(Row row, Outlet outlet, Position position, long timeMs) {
        return requireNonNull(versions).tombstone(row, outlet.copied(position, Epoch.INTERRUPTED, timeMs));
    }

    /** The {@code t} record that opens a repeated copy, or stands for an empty one. */
    static void announce(Outlet outlet, Layout layout, Epoch epoch) {
        Emitter.Transaction out = outlet.emitter().begin();
        out.add(new Change(
                layout,
                Operation.TRUNCATE,
                null,
                null,
                outlet.copied(epoch.position(), epoch, System.currentTimeMillis())));
        out.end();
    }

    /** Call it at the end of a copy that has sent nothing but what {@link #announce} sends at its start. */
    void announceEmpty(Outlet outlet, Epoch epoch) {
        SourceOptions options = outlet.config().options();
        if (options.announcesCopy(table, epoch.cause(), true) && !options.announcesCopy(table, epoch.cause(), false)) {
            announce(outlet, layout, epoch);
        }
    }

    /** Roughly the heap that a row takes. */
    static long weight(Row row) {
        return 64 + 48L * row.size() + row.length();
    }
}

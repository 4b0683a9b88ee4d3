package io.twinrow.jdbc.batch;

import static java.util.Objects.requireNonNull;

import io.twinrow.common.ReplicationException;
import io.twinrow.common.change.Change;
import io.twinrow.common.change.Operation;
import io.twinrow.common.change.Row;
import io.twinrow.common.record.FieldNames;
import io.twinrow.common.record.RecordParts;
import io.twinrow.common.record.RecordWriter;
import io.twinrow.common.table.Column;
import io.twinrow.common.table.Key;
import io.twinrow.common.table.Layout;
import io.twinrow.common.task.Retries;
import io.twinrow.common.value.Scalar;
import io.twinrow.jdbc.apply.BadRowException;
import io.twinrow.jdbc.apply.Findings;
import io.twinrow.jdbc.apply.MirrorWriter;
import io.twinrow.jdbc.config.TableOptions.OnExistingRows;
import io.twinrow.jdbc.dialect.RowShape;
import io.twinrow.jdbc.fold.RowChange;
import io.twinrow.jdbc.intake.Cue;
import io.twinrow.jdbc.intake.Delivery;
import io.twinrow.jdbc.intake.Step;
import io.twinrow.jdbc.mend.Amendments;
import io.twinrow.jdbc.mend.Comparison;
import io.twinrow.jdbc.mend.Mender;
import io.twinrow.jdbc.progress.ContestedException;
import io.twinrow.jdbc.progress.Stage;
import io.twinrow.jdbc.progress.TwinState;
import io.twinrow.jdbc.schema.Binding;
import io.twinrow.jdbc.schema.KnownColumns;
import io.twinrow.jdbc.target.SharedTarget;
import io.twinrow.jdbc.target.Target;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.sink.SinkRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a table equal to its staged copy by writing the difference. Where DDL does not commit, one commit shows it all. */
final class Merge {
    private static final Logger LOG = LoggerFactory.getLogger(Merge.class);

    private final Workspace work;
    private final Target target;
    private final TableKeeper keeper;
    private final TwinTable table;
    private final Stage stage;
    private final Findings findings = new Findings();

    /** The twin's state must be locked, and staging. */
    Merge(Workspace work, TableKeeper keeper, TwinTable table) {
        this.work = work;
        this.keeper = keeper;
        this.table = table;
        target = work.target();
        stage = requireNonNull(table.state().stage());
    }

    /** It commits, together with whatever else the last argument writes. */
    void run(Cue.Heard cue, Reporter reporter, SharedTarget.Work withIt) throws SQLException {
        Step whole = wholeCopy(cue);
        TwinTable staging = work.table(table.stagingTwin());
        target.allowIdling();

        boolean mayDelete = table.find().isEmpty()
                || (!table.isShared()
                        && (table.state().ownership() == TwinState.Ownership.OURS
                                || table.options().onExistingRows() == OnExistingRows.REPLACE));
        target.quiet(table.wantsQuiet());
        List<String> newKey = keeper.follow(table, whole, mayDelete);
        work.lock(Set.of(table.twin(), staging.twin()), true);
        if (!stage.equals(table.state().stage())) {
            throw new ContestedException("the copy of " + table.name(), null);
        }
        table.refuseLoop(cue.notice().source());
        boolean hasOthersRows = write(whole, staging, mayDelete);
        work.requireUnchanged(List.of(table));
        TwinState state = table.state();
        table.save(state.entering(
                hasOthersRows ? TwinState.Ownership.MIXED : TwinState.Ownership.OURS, state.copy(), state.floor()));
        reporter.found(List.of(whole.lane()), findings);
        withIt.run();
        keeper.addKey(table, newKey, whole.change());
        work.commit();
    }

    /** Stands for all of the copy's records. */
    private Step wholeCopy(Cue.Heard cue) {
        KnownColumns columns = stage.columns();
        if (columns.live().isEmpty()) {
            throw new ReplicationException(
                    table.name(),
                    "a copy has ended of which no record reached the sink",
                    "run ./twinrow recopy, and let no transform drop its records");
        }
        Layout layout = columns.layout(cue.notice().table());
        var whole = new Layout(layout.table(), layout.columns(), layout.key(), layout.oldImage(), true);
        return cue.asStep(whole, columns.seenAt());
    }

    /** Returns whether the table keeps rows that the copy lacks. */
    private boolean write(Step whole, TwinTable staging, boolean mayDelete) throws SQLException {
        Binding staged = staging.bind(table.staged(whole.change())).binding();
        TwinTable.Bound bound = table.bind(whole.change());
        try (var amendments = new Amendments(bound.binding(), table.options())) {
            new Comparison(
                            target,
                            RowShape.of(staged, null, false),
                            whole.change().layout(),
                            bound.binding(),
                            table.options())
                    .findInto(amendments);
            boolean spares = !mayDelete && amendments.deletes() > 0;
            if (spares) {
                requireChoice(bound.binding(), amendments.deletes());
                amendments.spareRows();
            }
            LOG.info(
                    "{}: its new copy inserts {}, updates {} and deletes {} rows",
                    table.name(),
                    amendments.inserts(),
                    amendments.updates(),
                    amendments.deletes());
            new Mender(
                            target,
                            (unused, change, failure) ->
                                    settle((MirrorWriter) bound.writer(), bound.binding(), whole, change))
                    .write(List.of(amendments));
            return spares;
        }
    }

    private void requireChoice(Binding binding, long rows) throws SQLException {
        boolean byKey = binding.keys().trusted();
        if (byKey && table.options().onExistingRows() == OnExistingRows.MERGE) {
            return;
        }
        boolean shared = table.isShared();
        String delete = shared
                ? "delete the rows that " + table.twin() + " no longer has"
                : "set on.existing.rows=replace to delete them";
        throw new ReplicationException(
                table.name(),
                "it holds " + rows + " rows that the new copy lacks, and they may be stale or "
                        + (shared ? "those of " + target.progress().sharing(table.twin()) : "its own"),
                byKey
                        ? delete + (shared ? ", and" : ", or") + " set on.existing.rows=merge to keep "
                                + (shared ? "the others" : "them")
                        : shared
                                ? "give each source a table of its own with table.name.format, or the tables a unique key"
                                : delete);
    }

    /** By the policies, as if the row had come in a record of its own. */
    private void settle(MirrorWriter writer, Binding binding, Step whole, RowChange change) throws SQLException {
        try {
            try {
                target.attempt(() -> {
                    writer.writeOne(whole, change, findings);
                    return true;
                });
            } catch (SQLException e) {
                if (Retries.mayPass(e)) {
                    throw e;
                }
                throw writer.explain(change, e);
            }
        } catch (BadRowException e) {
            if (!work.config().usesDeadLetters() || e.isCurable() || change.after() == null) {
                throw e;
            }
            findings.add(new Findings.Rejected(letter(whole, binding, change.after()), e));
        }
    }

    /** The row's own record is long gone, so it goes as text, in the target's columns. */
    private Step letter(Step whole, Binding binding, Row row) {
        List<Column> columns = binding.columns().stream()
                .map(column -> new Column(column.name(), 0, Scalar.TEXT, column.sqlType(), true))
                .toList();
        Layout layout = Layout.withFullImage(whole.change().layout().table(), columns, Key.WHOLE_ROW);
        var change =
                new Change(layout, Operation.READ, null, row, whole.change().provenance());
        RecordParts parts = new RecordWriter(change.provenance().source(), layout, FieldNames.AVRO).write(change);
        TopicPartition partition = whole.lane().partition();
        var record = new SinkRecord(
                partition.topic(),
                partition.partition(),
                null,
                null,
                parts.valueSchema(),
                parts.value(),
                whole.offset(),
                null,
                TimestampType.NO_TIMESTAMP_TYPE,
                parts.headers());
        return new Delivery(change, whole.lane(), whole.offset(), work.config().convertsOnlyBytes() ? 1 : 0, record);
    }
}

package io.twinrow.jdbc.dialect;

import io.twinrow.common.notice.NewPartition;
import io.twinrow.common.table.TableId;
import io.twinrow.jdbc.config.TableOptions;
import io.twinrow.jdbc.schema.Alteration;
import io.twinrow.jdbc.schema.TableDefinition;
import io.twinrow.jdbc.schema.TableLogic;
import io.twinrow.jdbc.schema.TableLogic.Quieting;
import io.twinrow.jdbc.schema.TargetTable;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A database's tables, and the DDL that makes and changes them. */
public interface Catalog {
    /** Where a table without a schema lives. */
    String defaultSchema() throws SQLException;

    /** The table of exactly this name. */
    Optional<TargetTable> describe(TableId table) throws SQLException;

    /** The table that the sink writes under this name. IBM i's names are in upper case, and tables made for them elsewhere seldom are. */
    default Optional<TargetTable> find(TableId name, TableOptions options) throws SQLException {
        Optional<TargetTable> exact = describe(name);
        if (exact.isPresent()
                || options.autoCreate()
                || !name.name().equals(name.name().toUpperCase(Locale.ROOT))) {
            return exact;
        }
        return describe(
                new TableId(name.schema().toLowerCase(Locale.ROOT), name.name().toLowerCase(Locale.ROOT)));
    }

    /** The statement that would let the connected user write the table, or create it if it is missing, where that can be told. */
    default Optional<String> missingGrant(TableId table) throws SQLException {
        return Optional.empty();
    }

    boolean hasRows(TableId table) throws SQLException;

    /** The names of the Twinrow sources that capture this table. */
    default Set<String> capturingSources(TableId table) throws SQLException {
        return Set.of();
    }

    TableLogic logic(TableId table) throws SQLException;

    /**
     * For each table, a text that changes with its columns' types, and where that is cheap to ask with its {@link #logic}
     * and its foreign keys. It is asked after every write, whose lock keeps the table from changing until the commit.
     */
    Map<TableId, String> stamps(Collection<TableId> tables) throws SQLException;

    default Quieting quieting() throws SQLException {
        return Quieting.NOTHING;
    }

    /** The other sessions that hold locks on these tables, as far as the user may see them. */
    default List<String> blockers(Collection<TableId> tables) throws SQLException {
        return List.of();
    }

    /** The statements that create the table, and its schema if that is missing. Text keys must compare exactly. */
    List<String> create(TableDefinition definition, TableOptions options) throws SQLException;

    default List<String> alter(TargetTable table, Alteration alteration) throws SQLException {
        return alter(table, List.of(alteration));
    }

    /** The statements for all the steps. Where DDL commits, they should rename all the columns in one. */
    List<String> alter(TargetTable table, List<Alteration> alterations) throws SQLException;

    /** The statement that would give the table the source's partition, if it is partitioned in that way and lacks it. */
    default Optional<String> createPartition(TableId table, TableId source, NewPartition partition)
            throws SQLException {
        return Optional.empty();
    }

    void execute(String ddl) throws SQLException;

    /** Whether it creates PostgreSQL's built-in types as they are, so that each prints its values as a source does. */
    default boolean keepsTypes() {
        return false;
    }

    /** Whether DDL commits the open transaction. */
    boolean ddlCommits();

    /** Where DDL commits, waits until no other session is altering the table, and keeps them off across commits. */
    default void lockDdl(TableId table) throws SQLException {}

    default void unlockDdl(TableId table) throws SQLException {}
}

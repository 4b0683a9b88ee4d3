package io.twinrow.jdbc.dialect;

import io.twinrow.common.change.Row;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Rows that are updated in a way of their own, and otherwise act as others do unless they say so. */
public interface ForwardingRows extends Rows {
    Rows underlying();

    @Override
    default int insert(List<Row> rows) throws SQLException {
        return underlying().insert(rows);
    }

    @Override
    default int delete(List<Row> images) throws SQLException {
        return underlying().delete(images);
    }

    @Override
    default int[] count(List<Row> images) throws SQLException {
        return underlying().count(images);
    }

    @Override
    default Optional<Row> read(Row image) throws SQLException {
        return underlying().read(image);
    }

    @Override
    default boolean isEmpty() throws SQLException {
        return underlying().isEmpty();
    }

    @Override
    default void updateAll(Row values) throws SQLException {
        underlying().updateAll(values);
    }

    @Override
    default void clear(boolean gently) throws SQLException {
        underlying().clear(gently);
    }

    @Override
    default Optional<String> missingIndex() {
        return underlying().missingIndex();
    }

    @Override
    default Optional<Refusal> explain(SQLException failure, Row row) throws SQLException {
        return underlying().explain(failure, row);
    }
}

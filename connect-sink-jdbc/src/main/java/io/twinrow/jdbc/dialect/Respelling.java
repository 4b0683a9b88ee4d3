package io.twinrow.jdbc.dialect;

import java.sql.SQLException;
import java.util.List;

/** What a column would give back for canonical text, such as 1 for t, or 2.500 for 2.5. Nothing is written. */
@FunctionalInterface
public interface Respelling {
    /** One text for each, in order. A text that the column cannot hold stays as it is. */
    List<String> apply(List<String> texts) throws SQLException;
}

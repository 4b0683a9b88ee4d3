package io.twinrow.jdbc.batch;

import io.twinrow.jdbc.intake.Step;
import java.sql.SQLTransientException;
import java.util.List;

/** A table needs DDL, which in this database would commit the first part of a source transaction. */
public final class LayoutMidTransactionException extends SQLTransientException {
    private static final long serialVersionUID = 1;

    private final transient List<Step> steps;

    LayoutMidTransactionException(List<Step> steps) {
        super("A table needs DDL within a large transaction");
        this.steps = List.copyOf(steps);
    }

    /** Those whose layouts the transaction has met. The last needs the DDL, perhaps only because of an earlier one. */
    public List<Step> steps() {
        return steps;
    }
}

package io.twinrow.jdbc.batch;

import io.twinrow.jdbc.intake.Step;
import java.sql.SQLTransientException;

/** A table needs DDL, which in this database would commit the first part of a source transaction. */
public final class LayoutMidTransactionException extends SQLTransientException {
    private static final long serialVersionUID = 1;

    private final transient Step step;

    LayoutMidTransactionException(Step step) {
        super(step.twin().target() + " has a new layout within a large transaction");
        this.step = step;
    }

    public Step step() {
        return step;
    }
}

package io.twinrow.postgres.copy;

import io.twinrow.postgres.server.PostgresSourceConfig;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Lends a task's readers to its copies. Invariant: no more than {@link #MOST} are open. */
final class Readers {
    /** Each has a connection, and its copy holds up to two chunks. With two, a small table need not wait for a huge one. */
    private static final int MOST = Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors()));

    private final PostgresSourceConfig config;
    private final Deque<Reader> idle = new ArrayDeque<>();
    private int lent;

    Readers(PostgresSourceConfig config) {
        this.config = config;
    }

    int free() {
        return MOST - lent;
    }

    /** It takes a reader at once if one is free, so that no later copy counts on that one. */
    Loan lend() {
        var loan = new Loan();
        loan.reader();
        return loan;
    }

    void closeIdle() {
        idle.forEach(Reader::close);
        idle.clear();
    }

    /** One copy's use of a reader. */
    final class Loan implements AutoCloseable {
        private @Nullable Reader reader;

        /** Null while all are lent to others. */
        @Nullable
        Reader reader() {
            if (reader == null && free() > 0) {
                reader = idle.isEmpty() ? new Reader(config) : idle.pop();
                lent++;
            }
            return reader;
        }

        /** Call it only when the reader has no step to run, and no transaction. */
        void giveBack() {
            if (reader != null) {
                idle.push(reader);
                reader = null;
                lent--;
            }
        }

        /** Cuts off whatever the reader is doing. */
        @Override
        public void close() {
            if (reader != null) {
                reader.close();
                reader = null;
                lent--;
            }
        }
    }
}

package io.twinrow.ibmi.capture;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.twinrow.common.change.Row;
import io.twinrow.common.table.TableId;
import org.junit.jupiter.api.Test;

class KeyMovesTest {
    final TableId table = new TableId("SHOP", "T");
    final KeyMoves moves = new KeyMoves();

    @Test
    void moreMovesThanItMayRememberStop() {
        for (int n = 0; n < KeyMoves.MOST; n++) {
            moves.arrived(table, Row.of(Integer.toString(n)), n);
        }

        assertThatThrownBy(() -> moves.arrived(table, Row.of("last"), -1)).hasMessageContaining("more than 100000");
    }
}

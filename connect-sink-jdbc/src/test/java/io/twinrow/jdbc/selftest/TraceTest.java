package io.twinrow.jdbc.selftest;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class TraceTest {
    @Test
    void aBulkCopyIsNamedThoughItGoesPastJdbc() throws SQLException {
        var trace = new Trace(sql -> false);
        var real = (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Connection.class},
                (self, method, arguments) -> method.getName().equals("hashCode") ? 0 : null);

        trace.ofSink(real).unwrap(SQLServerConnection.class);

        assertThat(trace.blame(new SQLException("refused")))
                .singleElement()
                .asString()
                .startsWith("INSERT BULK");
    }
}

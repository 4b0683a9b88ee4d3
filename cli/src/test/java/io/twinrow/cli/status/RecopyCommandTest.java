package io.twinrow.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.twinrow.cli.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What recopy makes of a source's config, against a stand-in for the worker. */
class RecopyCommandTest {
    private final AtomicBoolean asked = new AtomicBoolean();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'on.replicated.change': ' Skip'                                          | two-way
            'transforms': 'ring', 'transforms.ring.type': 'io.twinrow.smt.DropOrigin' | two-way
            'skipped.operations': 'd'                                                | skipped.operations
            """)
    void refusesToEraseRowsThatOnlyTheTargetHas(String options, String cause) throws IOException {
        assertThat(recopy(options).exits(2).err()).contains(cause);
        assertThat(asked).isFalse();
    }

    @Test
    void saysWhatATargetThatNeverHadACopyNeeds() throws IOException {
        assertThat(recopy("'snapshot.mode': 'no_data', 'skipped.operations': 'None'")
                        .exits(0)
                        .out())
                .contains("on.existing.rows=replace");
        assertThat(asked).isTrue();
    }

    private Outcome recopy(String options) throws IOException {
        HttpServer worker = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        worker.createContext("/", exchange -> {
            if (!exchange.getRequestMethod().equals("GET")) {
                asked.set(true);
            }
            String answer =
                    switch (exchange.getRequestURI().getPath()) {
                        case "/connectors/shop/status" ->
                            "{'name': 'shop', 'type': 'source', 'connector': {'state': 'RUNNING'}, 'tasks': []}";
                        case "/connectors/shop/config" -> "{'connector.class': 'PostgresSource', " + options + "}";
                        default -> "{'offsets': []}";
                    };
            byte[] body = answer.replace('\'', '"').getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        worker.start();
        try {
            return Outcome.of(
                    "recopy",
                    "--connect",
                    "http://127.0.0.1:" + worker.getAddress().getPort(),
                    "shop",
                    "public.t");
        } finally {
            worker.stop(0);
        }
    }
}

package io.twinrow.cli.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.twinrow.embedded.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestTransportTest {
    private final AtomicInteger requests = new AtomicInteger();
    private HttpServer worker;

    @AfterEach
    void stopWorker() {
        worker.stop(0);
    }

    @ParameterizedTest
    @CsvSource({
        "409, Cannot complete request momentarily due to stale configuration",
        "500, Request cannot be completed because a rebalance is expected",
        "500, Failed to write to config topic; this may be due to a transient error and the request can be safely retried"
    })
    void aRebalanceIsWaitedOut(int status, String message) throws IOException {
        RestTransport transport = failingOnce(status, message);

        assertThat(transport.call("PUT", "/", Map.of()).path("message").asText())
                .isEqualTo("done");
        assertThat(requests).hasValue(2);
    }

    @Test
    void anotherFailureIsReportedAtOnce() throws IOException {
        RestTransport transport = failingOnce(500, "Request timed out");

        assertThatThrownBy(() -> transport.call("PUT", "/", Map.of()))
                .isInstanceOf(RestException.class)
                .hasMessage("Request timed out");
        assertThat(requests).hasValue(1);
    }

    private RestTransport failingOnce(int status, String message) throws IOException {
        worker = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        worker.createContext("/", exchange -> {
            boolean first = requests.incrementAndGet() == 1;
            byte[] body = ("{\"message\": \"" + (first ? message : "done") + "\"}").getBytes(UTF_8);
            exchange.sendResponseHeaders(first ? status : 200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        worker.start();
        return new RestTransport(
                URI.create("http://" + Loopback.HOST + ":" + worker.getAddress().getPort()), null, null);
    }
}

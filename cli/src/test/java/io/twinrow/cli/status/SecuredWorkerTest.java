package io.twinrow.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.twinrow.cli.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Map;
import java.util.function.Function;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Status against a stand-in for a worker that wants TLS and a password, and runs someone else's connector. */
class SecuredWorkerTest {
    private static final String CREDENTIALS = "admin:s3cret!";
    private static final Map<String, String> ANSWERS = Map.of(
            "/connectors", "[\"other\"]",
            "/connectors/other/config", "{\"connector.class\": \"com.example.Other\"}",
            "/connectors/other/offsets", "{\"offsets\": []}",
            "/connectors/other/status", """
                    {"name": "other", "type": "source", "connector": {"state": "RUNNING"}, "tasks": [{"state": "FAILED",
                     "trace": "a.b.Failure: it broke\\n\\tat a.B.c(B.java:1)\\nCaused by: a.b.Cause: no disk\\n\\t... 3 more"}]}""");

    @TempDir
    Path folder;

    @Test
    void needsTheCertificateAndThePassword() throws Exception {
        Path certificate = folder.resolve("ca.pem");
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(selfSigned(certificate)));
        server.createContext("/", SecuredWorkerTest::answer);
        server.start();
        try {
            String url = "https://127.0.0.1:" + server.getAddress().getPort();
            assertThat(Outcome.of("status", "--connect", url).exits(2).err()).contains("--cacert");
            assertThat(Outcome.of("status", "--connect", url, "--cacert", certificate)
                            .exits(2)
                            .err())
                    .contains("--user");
            assertThat(Outcome.of("status", "--connect", url.replace("//", "//admin:wrong@"), "--cacert", certificate)
                            .exits(2)
                            .err())
                    .contains("refused the user or password")
                    .doesNotContain("wrong");

            assertThat(Outcome.of("status", "--connect", url, "--cacert", certificate, "--user", CREDENTIALS)
                            .exits(1)
                            .words())
                    .contains("other source failed 0/1", "other failed: it broke\nCaused by: no disk");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void showsAClientCertificate() throws Exception {
        Path certificate = folder.resolve("ca.pem");
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(selfSigned(certificate)) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters demanding = getSSLContext().getDefaultSSLParameters();
                demanding.setNeedClientAuth(true);
                parameters.setSSLParameters(demanding);
            }
        });
        server.createContext("/", SecuredWorkerTest::answer);
        server.start();
        try {
            String url = "https://" + CREDENTIALS + "@127.0.0.1:"
                    + server.getAddress().getPort();
            Function<String, Outcome> showing = keystore -> Outcome.of(
                    "status", "--connect", url, "--cacert", certificate, "--keystore", folder.resolve(keystore));

            Outcome.of("status", "--connect", url, "--cacert", certificate).exits(2);
            assertThat(showing.apply("server.p12").exits(2).err()).contains("TWINROW_KEYSTORE_PASSWORD");
            assertThat(showing.apply("open.p12").exits(1).words()).contains("other source failed 0/1");
        } finally {
            server.stop(0);
        }
    }

    private static void answer(HttpExchange exchange) throws IOException {
        boolean known = ("Basic " + Base64.getEncoder().encodeToString(CREDENTIALS.getBytes(UTF_8)))
                .equals(exchange.getRequestHeaders().getFirst("Authorization"));
        byte[] body = (known ? ANSWERS.get(exchange.getRequestURI().getPath()) : "no").getBytes(UTF_8);
        exchange.sendResponseHeaders(known ? 200 : 401, body.length);
        try (OutputStream out = exchange.getResponseBody()) {
            out.write(body);
        }
    }

    private SSLContext selfSigned(Path pem) throws Exception {
        Path file = folder.resolve("server.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=worker",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-keystore",
                                file.toString(),
                                "-storepass",
                                "password")
                        .start()
                        .waitFor())
                .isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), "password".toCharArray());
        Files.writeString(
                pem,
                "-----BEGIN CERTIFICATE-----\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(store.getCertificate("mykey").getEncoded())
                        + "\n-----END CERTIFICATE-----\n");
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, "password".toCharArray());
        TrustManagerFactory trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trusted.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trusted.getTrustManagers(), null);
        saveWithoutPassword(store);
        return context;
    }

    private void saveWithoutPassword(KeyStore store) throws Exception {
        KeyStore open = KeyStore.getInstance("PKCS12");
        open.load(null, null);
        open.setKeyEntry(
                "client",
                store.getKey("mykey", "password".toCharArray()),
                new char[0],
                store.getCertificateChain("mykey"));
        try (OutputStream out = Files.newOutputStream(folder.resolve("open.p12"))) {
            open.store(out, new char[0]);
        }
    }
}

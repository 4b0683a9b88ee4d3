package io.twinrow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.twinrow.embedded.Database;
import io.twinrow.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A source and a target with config files that name them, and no connector running. */
public final class TwoDatabases {
    public final Database source;
    public final Database target;
    public final Map<String, String> sourceConfig;
    public final Map<String, String> sinkConfig;
    private final Path folder;
    private final String prefix;

    public TwoDatabases(Path folder) {
        this(
                folder,
                "shop",
                EmbeddedPostgres.shared().createDatabase(),
                EmbeddedPostgres.shared().createDatabase());
    }

    public TwoDatabases(Path folder, String prefix, Database source, Database target) {
        this.folder = folder;
        this.prefix = prefix;
        this.source = source;
        this.target = target;
        sourceConfig = new HashMap<>(Map.of(
                "connector.class", "io.twinrow.postgres.PostgresSourceConnector",
                "database.hostname", source.host(),
                "database.port", String.valueOf(source.port()),
                "database.dbname", source.name(),
                "database.user", source.user(),
                "database.password", source.password(),
                "topic.prefix", prefix));
        sinkConfig = new HashMap<>(Map.of(
                "connector.class", "io.twinrow.jdbc.JdbcSinkConnector",
                "connection.url", target.url(),
                "connection.user", target.user(),
                "connection.password", target.password(),
                "topics.regex", prefix + "\\..*"));
    }

    /** Points the sink at another kind of database, whose default schema gets the tables. */
    public void writeTo(String url, String user, String password) {
        sinkConfig.putAll(Map.of(
                "connection.url", url,
                "connection.user", user,
                "connection.password", password,
                "table.name.format", "${table}"));
    }

    public void executeOnBoth(String sql) {
        source.execute(sql);
        target.execute(sql);
    }

    public Path sourceFile() {
        return save(prefix + "-source.json", sourceConfig);
    }

    public Path sinkFile() {
        return save(prefix + "-sink.json", sinkConfig);
    }

    /** Runs a command on the two files. */
    public Outcome run(String command, Object... options) {
        Outcome outcome = Outcome.of(Stream.concat(Stream.of(command, sourceFile(), sinkFile()), Stream.of(options))
                .toArray());
        assertThat(outcome.out() + outcome.err()).doesNotContain(source.password());
        return outcome;
    }

    public void assertExact(String table) {
        String rows = "SELECT ROW(t.*)::text FROM " + table + " t ORDER BY 1";
        assertThat(target.column(rows)).isEqualTo(source.column(rows));
    }

    private Path save(String name, Map<String, String> config) {
        try {
            return Files.writeString(
                    folder.resolve(name),
                    new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(config));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

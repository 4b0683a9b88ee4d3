package io.twinrow.ibmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.twinrow.common.table.TableId;
import io.twinrow.ibmi.catalog.FileDescription;
import io.twinrow.ibmi.catalog.FileName;
import io.twinrow.simulated.ibmi.ScratchLibrary;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LimitsTest {
    @AutoClose
    final ScratchLibrary library = ScratchLibrary.simulated("SHOP").sql("CREATE TABLE $L.T (N INT)");

    @AutoClose
    final Source source = new Source(library);

    @Test
    void tooManyFilesAreRefused() {
        source.behind(host -> new StandIn(host) {
            @Override
            public List<FileName> files() throws SQLException {
                FileName real = host.files().stream()
                        .filter(file -> file.table().name().equals("T"))
                        .findAny()
                        .orElseThrow();
                return IntStream.rangeClosed(0, 10_000)
                        .mapToObj(n ->
                                new FileName(new TableId(real.table().schema(), "T" + n), real.system(), real.kind()))
                        .toList();
            }

            @Override
            public List<FileDescription> describe(List<FileName> files, boolean ddsKeys) {
                throw new AssertionError("a refusal needs no descriptions");
            }
        });

        assertThat(source.restart().failure()).contains("10001 tables", "several connectors");
    }
}

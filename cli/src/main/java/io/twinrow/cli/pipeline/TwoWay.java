package io.twinrow.cli.pipeline;

import io.twinrow.common.config.Choice;
import io.twinrow.common.source.OnReplicatedChange;
import io.twinrow.common.source.SourceOptions;
import io.twinrow.smt.DropOrigin;
import java.util.Map;

/** Tells from a connector's config whether the target takes writes of its own, which travel to the source. */
public final class TwoWay {
    private TwoWay() {}

    /** True of a source that skips replicated changes, and of a connector that closes a ring. */
    public static boolean isMeantBy(Map<String, String> config) {
        return config.getOrDefault(SourceOptions.ON_REPLICATED_CHANGE, "")
                        .strip()
                        .equalsIgnoreCase(Choice.text(OnReplicatedChange.SKIP))
                || Transforms.uses(config, DropOrigin.class);
    }
}

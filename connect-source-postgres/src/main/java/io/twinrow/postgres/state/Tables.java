package io.twinrow.postgres.state;

import io.twinrow.common.table.TableId;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The states of all of a source's tables. Immutable. */
public final class Tables {
    public static final Tables NONE = new Tables(Map.of());

    private final Map<TableId, TableState> states;
    private volatile @Nullable String text;

    private Tables(Map<TableId, TableState> states) {
        this.states = states;
    }

    /** Reads {@link #text}; throws {@link IllegalArgumentException} if it is damaged. */
    public static Tables parse(String text) {
        return NONE.with(TablesFormat.read(text));
    }

    public Collection<TableState> all() {
        return Collections.unmodifiableCollection(states.values());
    }

    public @Nullable TableState find(TableId table) {
        return states.get(table);
    }

    public TableState get(TableId table) {
        return Objects.requireNonNull(states.get(table));
    }

    public Tables with(Collection<TableState> changed) {
        if (changed.isEmpty()) {
            return this;
        }
        Map<TableId, TableState> all = new LinkedHashMap<>(states);
        changed.forEach(state -> all.put(state.id(), state));
        return new Tables(all);
    }

    /** These states, except where the others have a later revision. */
    public Tables mergedWith(Tables others) {
        return with(others.newerThan(this));
    }

    public List<TableState> newerThan(Tables others) {
        return all().stream()
                .filter(state -> !others.states.containsKey(state.id())
                        || state.revision() > others.get(state.id()).revision())
                .toList();
    }

    /** Compact and opaque: it is part of every offset. */
    public String text() {
        String known = text;
        if (known == null) {
            known = TablesFormat.write(states.values());
            text = known;
        }
        return known;
    }
}

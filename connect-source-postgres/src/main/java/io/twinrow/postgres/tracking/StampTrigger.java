package io.twinrow.postgres.tracking;

import io.twinrow.common.table.TableId;
import io.twinrow.common.version.VersionKey;
import io.twinrow.common.version.VersionTables;
import io.twinrow.postgres.catalog.Attribute;
import io.twinrow.postgres.server.Session;
import java.util.List;
import java.util.Set;

/**
 * The triggers that stamp one table's writes. No I/O.
 *
 * <p>Invariant: they fire after the write, so a key's version is touched only by the transaction that holds that key
 * in the table. They add no wait between the application's transactions, and a write that does not happen gets no stamp.
 *
 * @param id the table's number in {@code twinrow.tracked_table}
 */
record StampTrigger(int id, String site, TableId table, List<Attribute> key) {
    static final String ON_TRUNCATE = VersionTables.TRIGGER + "_truncate";

    /** The types that print alike under all settings: bool, the integers, the texts, numeric and uuid. */
    private static final Set<Long> PLAIN_TYPES = Set.of(16L, 20L, 21L, 23L, 25L, 1042L, 1043L, 1700L, 2950L);

    private static final String CANONICAL_TEXT = " SET DateStyle = 'ISO, MDY' SET IntervalStyle = postgres"
            + " SET TimeZone = 'UTC' SET bytea_output = hex SET extra_float_digits = 3 SET lc_monetary = 'C'";

    private static final String BODY = """
            DECLARE
                old_key text COLLATE "C";
                new_key text COLLATE "C";
                -- An assignment is cheaper than PERFORM.
                stamped bigint;
            BEGIN
                IF TG_OP = 'TRUNCATE' THEN
                    PERFORM twinrow.stamp_truncate(%1$s, %4$s);
                    RETURN NULL;
                END IF;
                BEGIN
                    IF TG_OP <> 'INSERT' THEN old_key := %2$s; END IF;
                    IF TG_OP <> 'DELETE' THEN new_key := %3$s; END IF;
                EXCEPTION WHEN undefined_column OR datatype_mismatch THEN
                    -- A key column was renamed or retyped. The key's types were: %5$s
                    IF TG_OP <> 'INSERT' THEN EXECUTE twinrow.key_query(%1$s) INTO old_key USING OLD; END IF;
                    IF TG_OP <> 'DELETE' THEN EXECUTE twinrow.key_query(%1$s) INTO new_key USING NEW; END IF;
                END;
                IF TG_OP = 'DELETE' OR old_key <> new_key THEN
                    stamped := twinrow.stamp(%1$s, old_key, %4$s, true, NULL);
                END IF;
                IF TG_OP <> 'DELETE' THEN
                    stamped := twinrow.stamp(%1$s, new_key, %4$s, false, NULL);
                END IF;
                RETURN NULL;
            END""";

    /**
     * Anyone can turn the setting on, so it counts only for a user who could write versions anyway. Naming the tables
     * makes the trigger depend on them, so that they cannot be dropped from under it.
     */
    private static final String NOT_A_SINK =
            "current_setting('" + VersionTables.SINK_SETTING + "', true) IS DISTINCT FROM 'on'"
                    + " OR NOT has_table_privilege(session_user, 'twinrow.row_version'::regclass, 'UPDATE')"
                    + " OR 'twinrow.tracked_table'::regclass IS NULL";

    String function() {
        return "twinrow.stamp_" + id + "()";
    }

    String body() {
        return BODY.formatted(
                id,
                keyOf("OLD"),
                keyOf("NEW"),
                Session.literal(site),
                key.stream().map(Attribute::type).toList());
    }

    /** Whoever may run the function could attach it to a table of their own, and so forge versions. */
    String createFunction() {
        boolean plain = key.stream().map(Attribute::type).allMatch(PLAIN_TYPES::contains);
        return "CREATE OR REPLACE FUNCTION " + function() + " RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER"
                + " SET search_path = pg_catalog, pg_temp" + (plain ? "" : CANONICAL_TEXT)
                + " AS " + Session.literal(body()) + "; REVOKE ALL ON FUNCTION " + function() + " FROM PUBLIC";
    }

    /** They fire whatever {@code session_replication_role} is, since the source sends those writes too. */
    String createTriggers() {
        return """
                CREATE OR REPLACE TRIGGER %1$s AFTER INSERT OR UPDATE OR DELETE ON %3$s
                    FOR EACH ROW WHEN (%4$s) EXECUTE FUNCTION %5$s;
                CREATE OR REPLACE TRIGGER %2$s AFTER TRUNCATE ON %3$s
                    FOR EACH STATEMENT WHEN (%4$s) EXECUTE FUNCTION %5$s;
                ALTER TABLE %3$s ENABLE ALWAYS TRIGGER %1$s, ENABLE ALWAYS TRIGGER %2$s""".formatted(VersionTables.TRIGGER, ON_TRUNCATE, Session.quote(table), NOT_A_SINK, function());
    }

    private String keyOf(String row) {
        return VersionKey.sql(key.stream()
                .map(column -> row + '.' + Session.quote(column.name()))
                .toList());
    }
}

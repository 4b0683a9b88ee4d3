-- What conflict tracking keeps in a database, in format 1.

CREATE TABLE twinrow.tracked_table (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    relation regclass NOT NULL UNIQUE,
    key_numbers smallint[] NOT NULL,
    site text NOT NULL,
    format integer NOT NULL
);

-- A key's version is the greatest of its rows. Nearly always it has one, whose "aside" is 0: see twinrow.stamp_aside.
-- The source reads these columns from the log by their place.
CREATE TABLE twinrow.row_version (
    table_id integer,
    row_key text COLLATE "C",
    stamped_at bigint NOT NULL,
    site text COLLATE "C" NOT NULL,
    deleted boolean NOT NULL,
    aside bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (table_id, row_key, aside)
) WITH (fillfactor = 80);

CREATE INDEX tombstone ON twinrow.row_version (table_id) WHERE deleted;
CREATE INDEX aside ON twinrow.row_version (table_id, row_key) WHERE aside <> 0;

-- Sequences, because every transaction sees their present value, whatever its snapshot.
-- The floor is at least every truncate and every stamp set aside. The ceiling is at least every version.
CREATE SEQUENCE twinrow.version_floor OWNED BY twinrow.row_version.stamped_at;
CREATE SEQUENCE twinrow.version_ceiling OWNED BY twinrow.row_version.stamped_at;
SELECT setval('twinrow.version_floor', 1), setval('twinrow.version_ceiling', 1);

CREATE FUNCTION twinrow.clock() RETURNS bigint LANGUAGE sql AS
$$ SELECT (date_part('epoch', clock_timestamp()) * 1000000)::bigint $$;

CREATE FUNCTION twinrow.key_part(value text) RETURNS text LANGUAGE sql IMMUTABLE AS
$$ SELECT replace(replace(value, '%', '%25'), ',', '%2C') $$;

CREATE FUNCTION twinrow.short_key(key text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN length(key) <= ${longest} THEN key
        ELSE left(key, ${longest}) || encode(sha256(convert_to(key, 'UTF8')), 'hex') END;
END $$;

-- The query for the key of the row $1, by the names that its columns have now.
CREATE FUNCTION twinrow.key_query(tracked integer) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format($q$SELECT twinrow.short_key('(' || concat_ws(',', NULL%s) || ')')$q$, string_agg(
        format($q$, twinrow.key_part(concat(($1).%I) COLLATE "C")$q$, attname), '' ORDER BY place))
    FROM twinrow.tracked_table, unnest(key_numbers) WITH ORDINALITY k (number, place), pg_attribute
    WHERE id = tracked AND attrelid = relation AND attnum = number AND NOT attisdropped
$$;

-- Raises the floor or the ceiling. The error lets go of the lock at once, and does not undo setval.
CREATE FUNCTION twinrow.lift(bound regclass, version bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(bound::oid::integer, 0);
    PERFORM setval(bound, greatest(version, pg_sequence_last_value(bound)));
    RAISE SQLSTATE 'TW001';
EXCEPTION WHEN SQLSTATE 'TW001' THEN
    RETURN;
END $$;

-- Such a transaction reads no table of ours: it would see an old state, and SERIALIZABLE would count the read.
CREATE FUNCTION twinrow.keeps_snapshot() RETURNS boolean LANGUAGE sql STABLE AS
$$ SELECT current_setting('transaction_isolation') IN ('repeatable read', 'serializable') $$;

CREATE FUNCTION twinrow.stamp_in_place(tracked integer, key text, here text, gone boolean, earliest bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    version bigint := greatest(earliest, twinrow.clock(), pg_sequence_last_value('twinrow.version_floor') + 1);
BEGIN
    INSERT INTO twinrow.row_version AS v VALUES (tracked, key, version, here, gone)
    ON CONFLICT (table_id, row_key, aside) DO UPDATE
    SET stamped_at = greatest(excluded.stamped_at, v.stamped_at + 1), site = excluded.site, deleted = excluded.deleted
    RETURNING stamped_at INTO version;
    IF version > pg_sequence_last_value('twinrow.version_ceiling') THEN
        -- By 10 ms, so that few writes have to.
        PERFORM twinrow.lift('twinrow.version_ceiling', greatest(version, twinrow.clock() + 10000));
    END IF;
    RETURN version;
END $$;

-- For a key whose version is newer than the transaction's snapshot, and so can be neither read nor updated.
-- The stamp gets a row of its own. The ceiling puts it after that version, and the floor puts the next one after it.
CREATE FUNCTION twinrow.stamp_aside(tracked integer, key text, here text, gone boolean)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    version bigint;
BEGIN
    PERFORM pg_advisory_xact_lock_shared('twinrow.row_version'::regclass::oid::integer, tracked);
    version := greatest(twinrow.clock(), pg_sequence_last_value('twinrow.version_ceiling') + 1);
    PERFORM twinrow.lift('twinrow.version_ceiling', version), twinrow.lift('twinrow.version_floor', version);
    INSERT INTO twinrow.row_version VALUES (tracked, key, version, here, gone, version);
    RETURN version;
END $$;

-- For sinks: waits for the transactions that have set a stamp aside. They hold no lock on the key's first row.
CREATE FUNCTION twinrow.await_asides(tracked integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock('twinrow.row_version'::regclass::oid::integer, tracked);
    RAISE SQLSTATE 'TW001';
EXCEPTION WHEN SQLSTATE 'TW001' THEN
    RETURN;
END $$;

-- Gives a key a version that is after its last, and returns it.
CREATE FUNCTION twinrow.stamp(tracked integer, key text, here text, gone boolean, earliest bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    IF NOT twinrow.keeps_snapshot() THEN
        RETURN twinrow.stamp_in_place(tracked, key, here, gone, earliest);
    END IF;
    BEGIN
        RETURN twinrow.stamp_in_place(tracked, key, here, gone, earliest);
    EXCEPTION WHEN serialization_failure THEN
        RETURN twinrow.stamp_aside(tracked, key, here, gone);
    END;
END $$;

-- A truncate is a delete of every key, newer than all that it removes.
CREATE FUNCTION twinrow.stamp_truncate(tracked integer, here text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    newest bigint;
BEGIN
    IF twinrow.keeps_snapshot() THEN
        newest := pg_sequence_last_value('twinrow.version_ceiling');
    ELSE
        SELECT max(stamped_at) INTO newest FROM twinrow.row_version WHERE table_id = tracked;
        DELETE FROM twinrow.row_version WHERE table_id = tracked AND row_key LIKE '(%';
    END IF;
    PERFORM twinrow.lift('twinrow.version_floor', twinrow.stamp(tracked, '${truncated}', here, false, newest + 1));
END $$;

CREATE PROCEDURE twinrow.untrack(relation regclass) LANGUAGE plpgsql AS $$
DECLARE
    tracked integer;
BEGIN
    FOR tracked IN DELETE FROM twinrow.tracked_table t WHERE t.relation = untrack.relation RETURNING id LOOP
        EXECUTE format('DROP FUNCTION IF EXISTS twinrow.stamp_%s() CASCADE', tracked);
        DELETE FROM twinrow.row_version WHERE table_id = tracked;
    END LOOP;
END $$;

CREATE PROCEDURE twinrow.remove_tracking() LANGUAGE plpgsql AS $$
DECLARE
    tracked integer;
BEGIN
    FOR tracked IN SELECT id FROM twinrow.tracked_table LOOP
        EXECUTE format('DROP FUNCTION IF EXISTS twinrow.stamp_%s() CASCADE', tracked);
    END LOOP;
    DROP TABLE twinrow.row_version, twinrow.tracked_table;
    DROP ROUTINE twinrow.clock, twinrow.key_part, twinrow.short_key, twinrow.key_query, twinrow.lift,
        twinrow.keeps_snapshot, twinrow.stamp_in_place, twinrow.stamp_aside, twinrow.await_asides, twinrow.stamp,
        twinrow.stamp_truncate, twinrow.untrack, twinrow.remove_tracking;
END $$;

-- Default privileges could have let others write versions.
DO $$
DECLARE
    grantee text;
BEGIN
    FOR grantee IN
        SELECT DISTINCT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
        FROM pg_class, aclexplode(relacl) a
        WHERE oid IN ('twinrow.row_version'::regclass, 'twinrow.version_floor'::regclass) AND a.grantee <> relowner
    LOOP
        EXECUTE 'REVOKE ALL ON twinrow.row_version, twinrow.tracked_table, twinrow.version_floor,'
            ' twinrow.version_ceiling FROM ' || grantee;
    END LOOP;
END $$;

-- Drops every table of a dedup store, of whichever release, before a backup is restored.
DO $$
DECLARE
    name text;
BEGIN
    FOR name IN SELECT tablename FROM pg_tables
        WHERE schemaname = current_schema() AND tablename LIKE 'dedup\_%'
    LOOP
        EXECUTE format('DROP TABLE %I', name);
    END LOOP;
END $$;

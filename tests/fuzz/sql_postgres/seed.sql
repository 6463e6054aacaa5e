CREATE UNIQUE INDEX CONCURRENTLY i ON ONLY public.t USING gin (lower(a), ((b + 1)) DESC) WHERE (c = 'a'::text);
/* a; /* b; */ */ SELECT E'\';\x41\101\u00e9', $a$ $$; $a$, $1, "q""q";
CREATE OR REPLACE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; END;
CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2);
CREATE TYPE e AS ENUM ('a'); ALTER TYPE e ADD VALUE IF NOT EXISTS 'b'; DROP TABLE a, b;
ALTER TABLE t ADD CONSTRAINT k FOREIGN KEY (a) REFERENCES u, DROP COLUMN b, ALTER c TYPE int;
WITH x AS (DELETE FROM t) SELECT 1;
COPY t (a) FROM stdin;
a;b
\.
SELECT (ARRAY['a'::character varying])::text[], ARRAY[('a'::character varying)::text];

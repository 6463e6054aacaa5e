CREATE TABLE shop.people ( -- varve:renamed-from users
  id int PRIMARY KEY,
  boss int CONSTRAINT by_boss REFERENCES teams (id) ON DELETE SET NULL,
  shout text NOT NULL, -- varve:backfill upper(name) varve:renamed-from name
  FOREIGN KEY (id) REFERENCES teams
);
ALTER TABLE teams ADD COLUMN size int; /* varve:backfill 1 */
CREATE TRIGGER t AFTER UPDATE OF id ON people BEGIN SELECT RAISE(ABORT, 'no') INTO x FROM y WHERE new.id; END;
SET search_path = shop;
GRANT SELECT ON people TO PUBLIC;

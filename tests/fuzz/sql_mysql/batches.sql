-- varve:batch 500
UPDATE notes AS n SET a = (SELECT max(b) FROM others), c = 1 WHERE n.id IN (1, 2) OR a IS NULL ORDER BY id LIMIT 3;
-- varve:allow data-loss it is a copy
DELETE FROM s.notes USING others WHERE true RETURNING id;
TRUNCATE notes;
ALTER TABLE notes RENAME COLUMN a TO b;

-- varve:generated
-- format: 2
-- change: create object view shelf as "CREATE VIEW shelf AS\nSELECT books.id, books.title, books.copies - count(loans.id) AS available\nFROM books LEFT JOIN loans ON loans.book_id = books.id AND loans.returned_on IS NULL\nGROUP BY books.id" known as "VIEW \"shelf\""
-- change: create object trigger lend_only_available as "CREATE TRIGGER lend_only_available BEFORE INSERT ON loans\nWHEN (SELECT available FROM shelf WHERE id = NEW.book_id) < 1\nBEGIN\n  SELECT RAISE(ABORT, 'every copy is on loan');\nEND" on loans known as "TRIGGER \"lend_only_available\""
-- statements: 0bt2t5q

CREATE VIEW shelf AS
SELECT books.id, books.title, books.copies - count(loans.id) AS available
FROM books LEFT JOIN loans ON loans.book_id = books.id AND loans.returned_on IS NULL
GROUP BY books.id;
CREATE TRIGGER lend_only_available BEFORE INSERT ON loans
WHEN (SELECT available FROM shelf WHERE id = NEW.book_id) < 1
BEGIN
  SELECT RAISE(ABORT, 'every copy is on loan');
END;

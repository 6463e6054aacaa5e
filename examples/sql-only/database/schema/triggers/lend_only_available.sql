CREATE TRIGGER lend_only_available BEFORE INSERT ON loans
WHEN (SELECT available FROM shelf WHERE id = NEW.book_id) < 1
BEGIN
  SELECT RAISE(ABORT, 'every copy is on loan');
END;

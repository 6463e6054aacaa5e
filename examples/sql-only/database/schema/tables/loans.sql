CREATE TABLE loans (
  id INTEGER PRIMARY KEY,
  book_id INTEGER NOT NULL REFERENCES books (id),
  reader TEXT NOT NULL,
  returned_on TEXT
) STRICT;

CREATE INDEX open_loans ON loans (book_id) WHERE returned_on IS NULL;

-- varve:generated
-- format: 1
-- change: create table loans columns (id, book_id, reader, returned_on) indexes (open_loans)
-- statements: 1inp0l2

CREATE TABLE "loans" (
  "id" INTEGER PRIMARY KEY,
  "book_id" INTEGER NOT NULL REFERENCES "books" ("id"),
  "reader" TEXT NOT NULL,
  "returned_on" TEXT
) STRICT;
CREATE INDEX "open_loans" ON "loans" ("book_id") WHERE returned_on IS NULL;

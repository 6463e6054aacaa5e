-- varve:generated
-- format: 1
-- change: create table books columns (id, title, copies)
-- statements: 0v10n5x

CREATE TABLE "books" (
  "id" INTEGER PRIMARY KEY,
  "title" TEXT NOT NULL,
  "copies" INTEGER NOT NULL DEFAULT 1,
  CHECK (copies >= 0)
) STRICT;

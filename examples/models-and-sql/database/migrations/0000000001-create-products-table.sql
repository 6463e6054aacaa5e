-- varve:generated
-- format: 1
-- change: create table products columns (id, name, cents)
-- statements: 0nz7cyy

CREATE TABLE "products" (
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "name" TEXT NOT NULL,
  "cents" INTEGER NOT NULL
);

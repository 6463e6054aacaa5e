-- varve:generated
-- format: 1
-- change: create table price_changes columns (id, old_cents, product_id)
-- statements: 19htg6e

CREATE TABLE "price_changes" (
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "old_cents" INTEGER NOT NULL,
  "product_id" INTEGER REFERENCES "products" ("id")
);

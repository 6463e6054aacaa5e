-- Declare the schema as it should be, in any order and in as many files as you like.
-- `varve generate` writes the migration that gets there.
CREATE TABLE users (
  id INTEGER PRIMARY KEY,
  name VARCHAR(100) NOT NULL,
  email VARCHAR(255) NOT NULL UNIQUE
);

CREATE TABLE audit_entries (
  user_id BIGINT NOT NULL,
  action VARCHAR(100) NOT NULL,
  FOREIGN KEY (user_id) REFERENCES users (id)
);

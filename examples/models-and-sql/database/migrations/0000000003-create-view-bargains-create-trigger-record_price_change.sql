-- varve:generated
-- format: 2
-- change: create object view bargains as "CREATE VIEW bargains AS\nSELECT products.name, products.cents, max(price_changes.old_cents) AS highest_cents\nFROM products JOIN price_changes ON price_changes.product_id = products.id\nGROUP BY products.id\nHAVING highest_cents > products.cents" known as "VIEW \"bargains\""
-- change: create object trigger record_price_change as "CREATE TRIGGER record_price_change AFTER UPDATE OF cents ON products\nWHEN NEW.cents <> OLD.cents\nBEGIN\n  INSERT INTO price_changes (product_id, old_cents) VALUES (OLD.id, OLD.cents);\nEND" on products known as "TRIGGER \"record_price_change\""
-- statements: 0yqplqn

CREATE VIEW bargains AS
SELECT products.name, products.cents, max(price_changes.old_cents) AS highest_cents
FROM products JOIN price_changes ON price_changes.product_id = products.id
GROUP BY products.id
HAVING highest_cents > products.cents;
CREATE TRIGGER record_price_change AFTER UPDATE OF cents ON products
WHEN NEW.cents <> OLD.cents
BEGIN
  INSERT INTO price_changes (product_id, old_cents) VALUES (OLD.id, OLD.cents);
END;

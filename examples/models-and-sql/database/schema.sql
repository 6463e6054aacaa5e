-- The tables come from app/Models.

CREATE TRIGGER record_price_change AFTER UPDATE OF cents ON products
WHEN NEW.cents <> OLD.cents
BEGIN
  INSERT INTO price_changes (product_id, old_cents) VALUES (OLD.id, OLD.cents);
END;

CREATE VIEW bargains AS
SELECT products.name, products.cents, max(price_changes.old_cents) AS highest_cents
FROM products JOIN price_changes ON price_changes.product_id = products.id
GROUP BY products.id
HAVING highest_cents > products.cents;

-- Sets the surcharge of a region, system, family and currency. Changes no row if it is the same.
INSERT INTO credit_price VALUES (?, ?, ?, ?, ?)
ON CONFLICT DO UPDATE SET amount = excluded.amount WHERE amount <> excluded.amount

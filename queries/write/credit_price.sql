-- Sets a surcharge. Changes no row if it is the same.
INSERT INTO credit_price VALUES (:region, :os, :family, :currency, :amount)
ON CONFLICT DO UPDATE SET amount = :amount WHERE amount <> :amount

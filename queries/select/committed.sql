-- The effective rates of one commitment.
SELECT type_id, amount, as_of, -1 AS sold_bits, upfront FROM ({prices}) WHERE purchase_id = :commitment AND currency = :currency

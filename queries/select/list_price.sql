-- The price where no discount applies.
o.amount

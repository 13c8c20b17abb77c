-- The zones of :scope where the offer can be bought. Unknown offerings rule out none.
coalesce({offered_bits}, -1) & :scope & o.sold_bits

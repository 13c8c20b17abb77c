-- A type without the commitment's rate stays at on-demand.
{committed}
UNION ALL
SELECT type_id, amount, as_of, sold_bits, NULL FROM ({priced}) WHERE type_id NOT IN (SELECT type_id FROM ({committed}))

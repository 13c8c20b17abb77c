-- One spot offer for each type, at the price of the most expensive zone in :scope.
SELECT type_id, max(amount) AS amount, min(as_of) AS as_of, sum(sold_bits) AS sold_bits,
    vcpus, memory_bytes, gpus, arch, name, offered_bits, is_doubted
FROM ({offers}) WHERE sold_bits & :scope GROUP BY type_id

-- Gives a processor and its instruction sets to the families in a JSON array.
UPDATE instance_type SET processor = ?, avx2 = ?, avx512 = ?, amx = ?, sve = ?, sve2 = ?
WHERE family IN (SELECT value FROM json_each(?))

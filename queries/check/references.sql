-- Every key points at a row.
SELECT DISTINCT format('%s refers to a missing %s', "table", parent) FROM pragma_foreign_key_check

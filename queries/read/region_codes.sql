-- Every region.
SELECT code FROM region ORDER BY code

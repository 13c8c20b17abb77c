-- Drops every region that is not in the JSON array :regions.
DELETE FROM region WHERE code NOT IN (SELECT value FROM json_each(:regions))

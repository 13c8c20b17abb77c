-- refinery stamps the wall clock, which would make two builds of the same data differ.
UPDATE refinery_schema_history SET applied_on = '1970-01-01T00:00:00Z';

-- Appends a description: view, column, unit, text.
INSERT INTO description (view_name, column_name, unit, description) VALUES (?1, ?2, ?3, ?4)

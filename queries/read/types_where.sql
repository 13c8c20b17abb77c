-- The user's condition follows this text.
SELECT instance_type FROM instance_types WHERE

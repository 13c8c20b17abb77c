-- EC2's later word supersedes a KIP file's.
DELETE FROM kip_figure WHERE type_id = :type

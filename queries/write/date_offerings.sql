-- Dates the :listed zones' offerings; the other :replaced ones no longer have any.
UPDATE zone SET offered_at = iif(:listed >> bit & 1, :as_of, NULL)
WHERE region_id = :region AND (:listed | :replaced) >> bit & 1

-- An unknown stays unknown, and so passes neither way.
NOT ({predicate})

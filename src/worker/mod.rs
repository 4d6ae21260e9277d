//! What the page asks of its workers, and how they answer.

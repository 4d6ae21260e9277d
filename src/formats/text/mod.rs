//! Text as people save it: encodings, separators, workbooks and numbers.

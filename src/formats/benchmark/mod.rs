//! Load-test results, a file for each tool.

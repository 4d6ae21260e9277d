//! Simulating a plan request by request.

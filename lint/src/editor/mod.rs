//! Editor features, as queries on an analysis. The server only translates them.

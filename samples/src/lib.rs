//! Sample programs for clport.

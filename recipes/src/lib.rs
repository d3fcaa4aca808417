//! Examples and tests whose dependencies are too heavy for `hpke-kit` itself.

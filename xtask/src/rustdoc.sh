#!/bin/sh
# Feature labels and JSON output are unstable. Setting this for cargo instead would rebuild every dependency.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@"

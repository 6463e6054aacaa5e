#pragma once

#include <string>

#include "engine/session/target.hpp"
#include "project/environment.hpp"

namespace varve {

/// `target` with the TLS mode and the authority that its URL and the variables come to together. Paths in
/// variables start at `root`.
Target with_tls(Target target, const Environment& environment, const std::string& root);

/// An authority's file as seen from `folder`. What is no path stays as it is.
std::string anchored_authority(const std::string& authority, const std::string& folder);

}  // namespace varve

#pragma once

#include "diff/hints.hpp"

namespace varve {

/// The changes that turn the tables of `from` into those of `to`. Tables are renamed first; after that
/// only each table's own changes are in order, and `schedule` does the rest.
Changes changes_between(Dialect dialect, Schema from, const Schema& to, const Hints& hints);

}  // namespace varve

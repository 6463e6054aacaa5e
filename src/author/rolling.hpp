#pragma once

#include "author/drafter.hpp"

namespace varve {

/// Takes back the drafts since `start`, and writes the same changes in two halves: one for before a deploy
/// and one for after it. Between them the old release and the new one both work. Throws `cannot-roll`.
void redraft_as_rolling(Drafter& drafter, const Drafter::Position& start, Rehearsal& rehearsal,
                        const GenerateOptions& options, RenderOptions rendering, Observer& observer);

}  // namespace varve

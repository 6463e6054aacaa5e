#pragma once

// The commands, and with them the results that the command line prints.

#include "commands/fresh.hpp"
#include "commands/init.hpp"
#include "commands/new_migration.hpp"
#include "commands/pull.hpp"
#include "commands/regenerate.hpp"
#include "commands/resolve.hpp"
#include "commands/rollback.hpp"
#include "commands/schema.hpp"
#include "commands/seal.hpp"
#include "commands/status.hpp"
#include "varve/fleet.hpp"
#include "varve/generate.hpp"
#include "varve/lint.hpp"
#include "varve/migrate.hpp"
#include "varve/verify.hpp"

#include "diff/hints.hpp"

#include <optional>

#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/common/working_schema.hpp"

namespace varve {
namespace {

/// One rename can free the name that another needs, so this goes round until none is left to make.
template <class Entries, class Rename>
Changes make_renames(Dialect dialect, Entries entries, Schema& schema, Rename rename_for) {
  Changes made;
  const auto make = [&](const auto& entry) {
    const std::optional<Change> rename = rename_for(entry.first, entry.second);
    if (rename) follow(dialect, made.emplace_back(*rename), schema);
    return rename.has_value();
  };
  while (std::erase_if(entries, make) > 0) {
  }
  return made;
}

}  // namespace

Changes rename_tables(Dialect dialect, const Hints& hints, Schema& schema) {
  return make_renames(dialect, hints.tables_renamed_from, schema,
                      [&](const std::string& to, const std::string& from) -> std::optional<Change> {
                        if (!schema.tables.contains(from) || schema.tables.contains(to)) return std::nullopt;
                        const std::size_t dot =
                            capabilities_of(dialect).has_schemas ? to.find('.') : std::string::npos;
                        const std::string& old_schema = schema.tables.at(from).schema;
                        const std::string new_schema = dot == std::string::npos ? "" : to.substr(0, dot);
                        return old_schema == new_schema ? RenameTable{from, to}
                                                        : RenameTable{from, to, old_schema, new_schema};
                      });
}

Changes rename_columns(Dialect dialect, const Hints& hints, Schema& schema) {
  return make_renames(
      dialect, hints.columns, schema, [&](const auto& key, const ColumnHint& hint) -> std::optional<Change> {
        const Table* table = find_in(schema.tables, key.first);
        const auto has = [&](const std::string& name) { return find_named(table->columns, name) != nullptr; };
        if (table == nullptr || !has(hint.renamed_from) || has(key.second)) return std::nullopt;
        return RenameColumn{key.first, hint.renamed_from, key.second};
      });
}

Schema renamed(Dialect dialect, const Hints& hints, Schema schema) {
  rename_tables(dialect, hints, schema);
  rename_columns(dialect, hints, schema);
  return schema;
}

}  // namespace varve

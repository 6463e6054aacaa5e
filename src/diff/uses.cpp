#include "diff/uses.hpp"

#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "sql/cursor.hpp"

namespace varve {

Uses::Uses(Dialect dialect, const Schema& schema, const SchemaIndex& index)
    : dialect_(dialect), schema_(schema), index_(index) {
  for (const Object& object : schema.objects) {
    if (object.is_routine()) routines_[lower(object.bare_name())].push_back(object.id());
  }
}

std::set<ObjectId> Uses::of(const std::string& table) const {
  const auto* uses = find_in(schema_.table_uses, table);
  return uses != nullptr ? reached_from(*uses) : std::set<ObjectId>();
}

std::set<ObjectId> Uses::of_all_tables() const {
  std::vector<ObjectId> all;
  for (const auto& [table, uses] : schema_.table_uses) append(all, uses);
  return reached_from(std::move(all));
}

std::set<ObjectId> Uses::reached_from(std::vector<ObjectId> waiting) const {
  std::set<ObjectId> used;
  while (!waiting.empty()) {
    const ObjectId id = std::move(waiting.back());
    waiting.pop_back();
    const Object* object = index_.object(id);
    if (!used.insert(id).second || object == nullptr) continue;
    append(waiting, object->uses);
    append(waiting, calls_in(object->body));
  }
  return used;
}

std::vector<ObjectId> Uses::calls_in(std::string_view sql) const {
  std::vector<ObjectId> called;
  for (Cursor cursor(dialect_, sql); !cursor.at_end();) {
    const auto* routines = find_in(routines_, lower(value_of(dialect_, cursor.next())));
    if (routines != nullptr && cursor.at("(")) append(called, *routines);
  }
  return called;
}

}  // namespace varve

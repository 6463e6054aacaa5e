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
    if (object.is_view()) views_[lower(object.bare_name())].push_back(object.id());
  }
}

std::set<ObjectId> Uses::of(const std::string& table) const {
  const auto* uses = find_in(schema_.table_uses, table);
  return uses != nullptr ? reached_from(*uses, &Uses::calls_in) : std::set<ObjectId>();
}

std::set<ObjectId> Uses::of_all_tables() const {
  std::vector<ObjectId> all;
  for (const auto& [table, uses] : schema_.table_uses) append(all, uses);
  return reached_from(std::move(all), &Uses::calls_in);
}

std::set<ObjectId> Uses::of_backfill(std::string_view sql) const {
  return reached_from(calls_and_views_in(sql), &Uses::calls_and_views_in);
}

std::set<ObjectId> Uses::reached_from(std::vector<ObjectId> waiting, Search search) const {
  std::set<ObjectId> used;
  while (!waiting.empty()) {
    const ObjectId id = std::move(waiting.back());
    waiting.pop_back();
    const Object* object = index_.object(id);
    if (!used.insert(id).second || object == nullptr) continue;
    append(waiting, object->uses);
    append(waiting, (this->*search)(object->body));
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

std::vector<ObjectId> Uses::calls_and_views_in(std::string_view sql) const {
  std::vector<ObjectId> used = calls_in(sql);
  bool is_past_from = false;
  for (Cursor cursor(dialect_, sql); !cursor.at_end();) {
    const Token token = cursor.next();
    const auto* views = find_in(views_, lower(value_of(dialect_, token)));
    if (views != nullptr && is_past_from && token.is_name()) append(used, *views);
    is_past_from = is_past_from || token.is("FROM");
  }
  return used;
}

}  // namespace varve

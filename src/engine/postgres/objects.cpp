#include "engine/postgres/objects.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/postgres/render/stable_text.hpp"
#include "engine/session/catalog.hpp"
#include "schema/dependencies.hpp"

namespace varve::postgres {
namespace {

/// The longest chain is an array of a table's row type, in an extension.
constexpr int kDeepestPart = 8;

std::string to_definition(std::string_view statement) {
  statement = trim(statement);
  if (statement.ends_with(';')) statement.remove_suffix(1);
  return stable_text(statement);
}

}  // namespace

void ObjectReader::add(const std::string& address, Object object) {
  if (!address.empty()) listed_[address] = object.id();
  schema_.objects.push_back(std::move(object));
}

void ObjectReader::add(const Row& row) {
  const std::string& kind = field(row, 1);
  if (kind == "own" || kind == "history") {
    (kind == "own" ? schema_.own_roles : schema_.other_histories).push_back(field(row, 2));
    return;
  }
  Object object{.kind = parse_object_kind(kind),
                .name = field(row, 2),
                .table = field(row, 3),
                .definition = to_definition(field(row, 5)),
                .identity = field(row, 4),
                .body = field(row, 6),
                .role = field(row, 7)};
  if (is_bookkeeping(object.kind == ObjectKind::table ? object.name : object.table)) return;
  if (object.is_property()) object.uses = {{parse_object_kind(field(row, 8)), field(row, 9), field(row, 10)}};
  if (row.at(5)) {
    add(field(row, 0), std::move(object));
  } else if (object.kind == ObjectKind::table || object.kind == ObjectKind::type) {
    listed_[field(row, 0)] = object.id();
  }
}

void ObjectReader::add_shapes(const std::vector<Row>& rows) {
  std::map<ObjectId, std::vector<std::string>> shapes;
  for (const Row& row : rows) {
    if (const ObjectId* id = find_in(listed_, field(row, 0))) shapes[*id].push_back(field(row, 1));
  }
  for (Object& object : schema_.objects) {
    if (auto* shape = find_in(shapes, object.id())) object.shape = std::move(*shape);
  }
}

const ObjectId* ObjectReader::whole_of(std::string address) const {
  for (int depth = 0; depth < kDeepestPart; ++depth) {
    if (const ObjectId* whole = find_in(listed_, address)) return whole;
    const std::string* holder = find_in(holders_, address);
    if (holder == nullptr) break;
    address = *holder;
  }
  return nullptr;
}

void ObjectReader::add_use(const Row& dependency) {
  const std::string& kind = field(dependency, 2);
  const ObjectId* user = whole_of(field(dependency, 0));
  const ObjectId* used = whole_of(field(dependency, 1));
  if (user == nullptr || used == nullptr || *user == *used || kind == "part") return;
  // A `Table` knows its own foreign keys, and a sequence comes before the column that owns it.
  if (user->kind == (kind == "key" ? ObjectKind::table : ObjectKind::sequence) &&
      used->kind == ObjectKind::table)
    return;
  const bool is_column = dependency.at(3) && used->kind == ObjectKind::table;
  uses_[*user].push_back(is_column ? ObjectId{ObjectKind::column, field(dependency, 3), used->name} : *used);
}

void ObjectReader::link(const std::vector<Row>& dependencies) {
  for (const Row& row : dependencies) {
    if (field(row, 2) == "part") holders_[field(row, 0)] = field(row, 1);
    if (field(row, 2) == "attached") holders_.emplace(field(row, 0), field(row, 1));
  }
  for (const Row& row : dependencies) add_use(row);
  for (auto& [user, uses] : uses_) {
    std::ranges::sort(uses);
    uses.erase(std::ranges::unique(uses).begin(), uses.end());
    if (user.kind == ObjectKind::table && schema_.tables.contains(user.name))
      schema_.table_uses[user.name] = uses;
  }
  for (Object& object : schema_.objects) {
    if (const auto* uses = find_in(uses_, object.id())) object.uses = *uses;
  }
  schema_.objects = in_dependency_order(std::move(schema_.objects));
}

}  // namespace varve::postgres

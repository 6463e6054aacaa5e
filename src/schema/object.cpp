#include "schema/object.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace varve {
namespace {

const std::vector<std::string_view>& object_kind_names() {
  static const std::vector<std::string_view> kNames = split(
      "schema,extension,collation,text search dictionary,text search configuration,type,domain,sequence,"
      "function,procedure,aggregate,operator,cast,table,column,constraint,view,materialized view,index,"
      "statistics,trigger,rule,policy,event,publication,published table,sequence name,setting,comment,owner,"
      "grant,default privileges,event trigger,unsupported",
      ',');
  return kNames;
}

}  // namespace

std::string_view name_of(ObjectKind kind) { return object_kind_names().at(static_cast<std::size_t>(kind)); }

ObjectKind parse_object_kind(std::string_view name) {
  const std::vector<std::string_view>& names = object_kind_names();
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? ObjectKind::unsupported : static_cast<ObjectKind>(found - names.begin());
}

std::string_view Object::aspect() const {
  const ObjectId& id = subject();
  const std::string of = " " + std::string(name_of(id.kind)) + " " + id.table + (id.table.empty() ? "" : ".");
  return std::string_view(name).substr(0, name.rfind(of + id.name));
}

std::string_view Object::bare_name() const {
  const std::string_view qualified = std::string_view(name).substr(0, name.find('('));
  return qualified.substr(qualified.find('.') + 1);
}

std::string Object::title() const {
  return kind == ObjectKind::unsupported ? name : std::string(name_of(kind)) + " " + name;
}

}  // namespace varve

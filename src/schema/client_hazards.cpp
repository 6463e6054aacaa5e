#include <fmt/core.h>

#include <set>

#include "base/values.hpp"
#include "schema/hazard.hpp"
#include "schema/physical_names.hpp"

namespace varve {
namespace {

class NamesInUse {
 public:
  void follow(const Change& change) {
    if (made_.contains(table_of(change)) && !std::holds_alternative<DropTable>(change)) return;
    std::visit(Overloaded{
                   [&](const CreateTable& c) { arrive(c.definition.name); },
                   [&](const DropTable& c) { leave(c.definition.name, "it is gone"); },
                   [&](const RenameTable& c) { rename("", c.from, c.to); },
                   [&](const RenameColumn& c) { rename(c.table + ".", c.from, c.to); },
                   [&](const DropColumn& c) { leave(c.table + "." + c.column.name, "it is gone"); },
                   [&](const AddColumn& c) {
                     if (arrive(c.table + "." + c.column.name) && needs_a_value(c.column))
                       hazards_.push_back(newly_required(c.table, c.column.name));
                   },
                   [&](const ChangeObject& c) {
                     if (c.before && is_called_by_name(*c.before)) leave(c.before->name, "it is gone");
                     if (c.after && is_called_by_name(*c.after)) arrive(c.after->name);
                   },
                   [](const auto&) {},
               },
               change);
  }

  std::vector<Hazard> take() { return std::move(hazards_); }

 private:
  static bool is_called_by_name(const Object& object) {
    return object.is_view() || object.kind == ObjectKind::table ||
           (object.is_routine() && object.definition.find("RETURNS trigger") == std::string::npos);
  }

  void leave(const std::string& subject, std::string_view how) {
    if (made_.erase(subject) > 0 || subject.find(kHiddenColumnPrefix) != std::string::npos) return;
    hazards_.push_back(
        {HazardKind::breaks_clients, subject, fmt::format("running code that uses it fails, since {}", how)});
  }

  /// False if the name had only been away.
  bool arrive(const std::string& subject) {
    const bool is_new =
        std::erase_if(hazards_, [&](const Hazard& each) { return each.subject == subject; }) == 0;
    if (is_new) made_.insert(subject);
    return is_new;
  }

  void rename(const std::string& owner, const std::string& from, const std::string& to) {
    const bool was_made = made_.contains(owner + from);
    leave(owner + from, "it is now called " + to);
    if (arrive(owner + to) && !was_made) made_.erase(owner + to);
  }

  std::set<std::string> made_;  ///< No running code knows of these.
  std::vector<Hazard> hazards_;
};

}  // namespace

Hazard newly_required(const std::string& table, const std::string& column) {
  return {HazardKind::breaks_clients, table + "." + column,
          "running code cannot insert a row, since the column is required and has no default"};
}

std::vector<Hazard> hazards_for_clients(const Changes& changes) {
  NamesInUse names;
  for (const Change& change : changes) names.follow(change);
  return names.take();
}

}  // namespace varve

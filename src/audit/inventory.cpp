#include "audit/inventory.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/capabilities/capabilities.hpp"
#include "engine/session/catalog.hpp"

namespace varve {
namespace {

using Kind = Effect::Kind;
using Verb = Effect::Verb;
using EffectList = std::vector<Effect>;

std::string folded(Dialect dialect, std::string_view name) {
  const Capabilities& engine = capabilities_of(dialect);
  return engine.case_sensitive_names ? std::string(name.substr(0, engine.longest_name)) : lower(name);
}

Address address_of(Dialect dialect, Kind kind, std::string_view table, std::string_view name) {
  return {.kind = kind == Kind::constraint ? Kind::index : kind,
          .table = kind == Kind::table ? "" : folded(dialect, table),
          .name = folded(dialect, name)};
}

Effect effect(Verb verb, Kind kind, const std::string& table, const std::string& name) {
  return {.verb = verb, .kind = kind, .name = name, .table = table};
}

EffectList creation_of(const Table& table) {
  EffectList effects{effect(Verb::create, Kind::table, table.name, table.name)};
  for (const Column& column : table.columns) effects.front().members.push_back(column.name);
  const auto add = [&](Kind kind, const auto& members) {
    for (const auto& member : members) effects.push_back(effect(Verb::create, kind, table.name, member.name));
  };
  add(Kind::index, table.indexes);
  add(Kind::constraint, table.foreign_keys);
  add(Kind::constraint, table.checks);
  return effects;
}

Kind tracked_kind(ObjectKind kind) {
  static const std::map<ObjectKind, Kind> kKinds{{ObjectKind::table, Kind::table},
                                                 {ObjectKind::view, Kind::view},
                                                 {ObjectKind::materialized_view, Kind::view},
                                                 {ObjectKind::index, Kind::index},
                                                 {ObjectKind::constraint, Kind::index},
                                                 {ObjectKind::type, Kind::type},
                                                 {ObjectKind::trigger, Kind::trigger}};
  const Kind* tracked = find_in(kKinds, kind);
  return tracked != nullptr ? *tracked : Kind::other;
}

/// Types are left to the statements.
EffectList effects_on_object(const ChangeObject& change) {
  EffectList effects;
  const auto add = [&](Verb verb, const Object& object) {
    if (object.kind != ObjectKind::type)
      effects.push_back(effect(verb, tracked_kind(object.kind), object.table, object.name));
  };
  if (change.before && !change.after) add(Verb::drop, *change.before);
  if (change.after && !change.before) add(Verb::create, *change.after);
  return effects;
}

EffectList effects_of(const Change& change) {
  const auto one = [&change](Verb verb, Kind kind, const std::string& name, const std::string& to = {}) {
    EffectList effects{effect(verb, kind, table_of(change), name)};
    effects.front().new_name = to;
    return effects;
  };
  return std::visit(
      Overloaded{
          [&](const CreateTable& c) { return creation_of(c.definition); },
          [&](const DropTable& c) { return one(Verb::drop, Kind::table, c.definition.name); },
          [&](const RenameTable& c) { return one(Verb::rename, Kind::table, c.from, c.to); },
          [&](const AddColumn& c) { return one(Verb::create, Kind::column, c.column.name); },
          [&](const DropColumn& c) { return one(Verb::drop, Kind::column, c.column.name); },
          [&](const RenameColumn& c) { return one(Verb::rename, Kind::column, c.from, c.to); },
          [&](const AlterColumn&) { return EffectList{}; },
          [&](const FillColumn&) { return EffectList{}; },
          [&](const AddPrimaryKey& c) { return one(Verb::create, Kind::constraint, c.key.name); },
          [&](const DropPrimaryKey& c) { return one(Verb::drop, Kind::constraint, c.key.name); },
          [&](const AddIndex& c) { return one(Verb::create, Kind::index, c.index.name); },
          [&](const DropIndex& c) { return one(Verb::drop, Kind::index, c.index.name); },
          [&](const AddForeignKey& c) { return one(Verb::create, Kind::constraint, c.key.name); },
          [&](const DropForeignKey& c) { return one(Verb::drop, Kind::constraint, c.key.name); },
          [&](const AddCheck& c) { return one(Verb::create, Kind::constraint, c.check.name); },
          [&](const DropCheck& c) { return one(Verb::drop, Kind::constraint, c.check.name); },
          [&](const RenameMember& c) { return one(Verb::rename, Kind::index, c.from, c.to); },
          [&](const AlterTable&) { return EffectList{}; },
          [&](const CarryRows&) { return EffectList{}; },
          [&](const ChangeObject& c) { return effects_on_object(c); },
      },
      change);
}

/// Of code whose statements cannot be read one by one.
bool may_remove(std::string_view code) {
  const std::string text = lower(code);
  return std::ranges::any_of(std::array{"drop", "rename", "call", "execute", "perform"},
                             [&text](const char* word) { return text.find(word) != std::string::npos; });
}

class InventoryBuilder {
 public:
  explicit InventoryBuilder(Dialect dialect) : dialect_(dialect) {}

  void read(const Migration& file) {
    const Header header = read_header(file);
    generated_ = header.author == Author::varve && header.role == Header::Role::changes;
    if (generated_) {
      inventory_.generated.insert(file_);
      for (const Change& change : header.changes) {
        for (const Effect& each : effects_of(change)) follow(each);
      }
    }
    // A header does not list enum types, and the framework makes its objects with or without a file.
    const bool in_header = generated_ && capabilities_of(dialect_).enums != EnumForm::named_type;
    if (!in_header && header.role != Header::Role::framework) {
      for_each_statement(dialect_, file, [this](const SourceStatement& statement) { read(statement.sql); });
    }
    just_removed_.clear();
    ++file_;
  }

  Inventory take() {
    std::erase_if(inventory_.artifacts,
                  [](const Artifact& each) { return each.removed_by == each.names[0].file; });
    return std::move(inventory_);
  }

 private:
  void read(std::string_view statement) {
    const Effects effects = varve::effects_of(dialect_, statement);
    for (const Effect& each : effects.changes) {
      if (!generated_ || each.kind == Kind::type) follow(each);
    }
    if (generated_) return;
    if (effects.runs_code) {
      inventory_.opaque.insert(file_);
      if (may_remove(statement)) doubt([](const Address&) { return true; });
    }
    for (const Effect& each : effects.changes) {
      if (each.verb == Verb::drop) doubt_dependents(each);
      if (each.is(Verb::alter, Kind::index) && !each.members.empty())
        doubt_attached_index(each.members.front());
    }
  }

  /// The catalog shows it as a part of its parent's index from then on.
  void doubt_attached_index(const std::string& name) {
    doubt([&](const Address& address) { return address.kind == Kind::index && address.name == name; });
  }

  void doubt_dependents(const Effect& dropped) {
    const bool cascades = dropped.cascades;
    if (!cascades && dropped.kind != Kind::column) return;
    const std::string table = folded(dialect_, dropped.table);
    doubt([&](const Address& address) {
      if (address.kind == Kind::column)
        return cascades && (dropped.kind == Kind::type || dropped.kind == Kind::other);
      return address.kind != Kind::table &&
             (cascades || (address.kind == Kind::index && address.table == table));
    });
  }

  template <class Test>
  void doubt(Test test) {
    for (const auto& [address, position] : standing_)
      inventory_.artifacts[position].doubtful |= test(address);
  }

  [[nodiscard]] bool is_tracked(const Effect& effect) const {
    const bool is_here =
        effect.qualifier.empty() || effect.qualifier == "public" || effect.qualifier == "main";
    // Where the engine has no statement for these, one that a file holds was skipped.
    const bool possible = generated_ || capabilities_of(dialect_).alters_constraints ||
                          (effect.kind != Kind::constraint && effect.kind != Kind::type);
    return is_here && possible && !effect.temporary && effect.kind != Kind::other && !effect.name.empty() &&
           !is_bookkeeping(effect.table);
  }

  void follow(const Effect& effect) {
    if (!is_tracked(effect)) return;
    const Address address = locate(effect);
    if (effect.verb == Verb::create) create(effect, address);
    if (effect.verb == Verb::drop) drop(address);
    if (effect.verb == Verb::rename) rename(address, folded(dialect_, effect.new_name));
  }

  /// DROP INDEX and DROP TRIGGER need not name the table.
  [[nodiscard]] Address locate(const Effect& effect) const {
    Address address = address_of(dialect_, effect.kind, effect.table, effect.name);
    if (!effect.table.empty() || (effect.kind != Kind::index && effect.kind != Kind::trigger)) return address;
    const auto* found = find_where(standing_, [&address](const auto& entry) {
      return entry.first.kind == address.kind && entry.first.name == address.name;
    });
    return found == nullptr ? address : found->first;
  }

  void create(const Effect& effect, const Address& address) {
    if (standing_.contains(address)) return;
    add(effect.kind, address, false);
    if (effect.kind != Kind::table) return;
    for (const std::string& column : effect.members) {
      add(Kind::column, address_of(dialect_, Kind::column, effect.name, column), true);
    }
  }

  void add(Kind kind, const Address& address, bool with_table) {
    inventory_.artifacts.push_back({.kind = kind, .names = {{file_, address}}, .with_table = with_table});
    settle(inventory_.artifacts.size() - 1, address);
  }

  /// What a file removes and makes again, as a rebuild does, is still the work of the earlier file.
  void settle(std::size_t position, const Address& address) {
    Artifact& arrived = inventory_.artifacts[position];
    const std::size_t* earlier = find_in(just_removed_, address);
    if (earlier != nullptr && arrived.names[0].file == file_) {
      arrived.removed_by = file_;
      position = *earlier;
      inventory_.artifacts[position].removed_by.reset();
      just_removed_.erase(address);
    }
    standing_[address] = position;
  }

  /// The address itself, and those of all that belongs to it.
  [[nodiscard]] std::vector<Address> with_members(const Address& address) const {
    std::vector<Address> found;
    if (standing_.contains(address)) found.push_back(address);
    if (address.kind != Kind::table && address.kind != Kind::view) return found;
    for (const Kind kind : {Kind::column, Kind::index, Kind::trigger}) {
      for (auto at = standing_.lower_bound({kind, address.name, ""});
           at != standing_.end() && at->first.kind == kind && at->first.table == address.name; ++at) {
        found.push_back(at->first);
      }
    }
    return found;
  }

  void drop(const Address& address) {
    for (const Address& each : with_members(address)) {
      const std::size_t position = standing_.extract(each).mapped();
      inventory_.artifacts[position].removed_by = file_;
      inventory_.artifacts[position].removed_by_name = each == address;
      just_removed_[each] = position;
    }
  }

  void rename(const Address& address, const std::string& name) {
    for (const Address& each : with_members(address)) {
      const std::size_t position = standing_.extract(each).mapped();
      Address renamed = each;
      (each == address ? renamed.name : renamed.table) = name;
      std::vector<Artifact::Naming>& names = inventory_.artifacts[position].names;
      if (names.back().file == file_) {
        // Only where it stands at the end of a file counts.
        names.back().address = renamed;
        names.back().own |= each == address;
      } else {
        names.push_back({file_, renamed, each == address});
      }
      settle(position, renamed);
    }
  }

  Dialect dialect_;
  Inventory inventory_;
  std::map<Address, std::size_t> standing_;
  std::size_t file_ = 0;
  bool generated_ = false;
  std::map<Address, std::size_t> just_removed_;
};

}  // namespace

std::set<Address> addresses_in(Dialect dialect, const Schema& schema) {
  std::set<Address> addresses;
  for (const auto& [name, table] : schema.tables) {
    for (const Effect& each : creation_of(table)) {
      addresses.insert(address_of(dialect, each.kind, name, each.name));
      for (const std::string& column : each.members)
        addresses.insert(address_of(dialect, Kind::column, name, column));
    }
    addresses.insert(address_of(dialect, Kind::index, name, table.primary_key.name));
  }
  for (const auto& [name, values] : schema.enums) addresses.insert(address_of(dialect, Kind::type, "", name));
  for (const Object& object : schema.objects) {
    const Kind kind = tracked_kind(object.kind);
    if (kind != Kind::other) addresses.insert(address_of(dialect, kind, object.table, object.name));
  }
  return addresses;
}

Inventory take_inventory(Dialect dialect, std::span<const Migration> files) {
  InventoryBuilder builder(dialect);
  for (const Migration& file : files) builder.read(file);
  return builder.take();
}

}  // namespace varve

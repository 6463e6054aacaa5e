#include "author/pulled_sql.hpp"

#include <algorithm>

#include "author/pulled_baseline.hpp"
#include "author/sql_author.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/working_schema.hpp"

namespace varve {

Schema undeclared_part(Dialect dialect, const Schema& live, Schema others, const Schema& models,
                       const SqlRecord& recorded, const std::vector<std::string>& chosen_tables) {
  const Keying keying{dialect};
  for (const Object& object : live.objects) {
    if (recorded.parts.contains(keying.of(object)) || others.tables.contains(object.table))
      others.objects.push_back(object);
  }
  for (const auto& [name, table] : live.tables) {
    if (models.tables.contains(name)) add_table(others, table);
    if (recorded.parts.contains(keying.of_table(name))) others.tables.emplace(name, table);
  }
  std::vector<std::string> enums;
  for (const auto& [name, values] : live.enums) {
    if (recorded.parts.contains({.kind = ObjectKind::type, .name = name})) others.enums[name] = values;
    enums.push_back(name);
  }
  Schema part = baseline_of(live, others, chosen_tables);
  const auto own_enums = std::exchange(part.enums, live.enums);
  part = with_enums_as_objects(std::move(part), enums);
  std::erase_if(part.objects, [&](const Object& object) {
    return object.kind == ObjectKind::type && live.enums.contains(object.name) &&
           !own_enums.contains(object.name);
  });
  return part;
}

SqlRecord record_of_pulled(const Project& project, Rehearsal* rehearsal,
                           const std::vector<Migration>& history, std::vector<SchemaFile> files,
                           const Schema& pulled, const Desired& models, const SqlRecord& recorded) {
  // As a walk of the folder gives them.
  std::ranges::sort(files, {}, [](const SchemaFile& file) { return split(file.path, '/'); });
  SqlRecord record;
  if (rehearsal == nullptr) {
    record =
        SqlMerge(project.dialect(), {{.schema = pulled}}, recorded, models.schema).record(digest_of(files));
  } else {
    const SqlRequest request{.files = std::move(files), .models = models, .recorded = recorded};
    SqlAuthor author(project, *rehearsal, request);
    rehearsal->start(history, {});
    const bool differs = !author.outstanding().empty();
    record = author.record();
    if (differs) record.digest.clear();
  }
  record.parts.insert(recorded.parts.begin(), recorded.parts.end());
  return record;
}

}  // namespace varve

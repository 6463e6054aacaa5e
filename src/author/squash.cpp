#include "author/squash.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/source.hpp"
#include "author/hand_edits.hpp"
#include "author/ownership.hpp"
#include "author/rows.hpp"
#include "author/sql_author.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diff/changes_between.hpp"
#include "diff/compare.hpp"
#include "diff/schedule.hpp"
#include "engine/rules/rules.hpp"

namespace varve {
namespace {

[[noreturn]] void refuse(const std::string& problem) {
  throw Error({.code = "squash-differs",
               .message = "the new history would not replay like the old, so nothing was written: " + problem,
               .hint = "the files after a hand-written one are squashed without it, so a later one moves the "
                       "boundary past the cause"});
}

Hints hints_from(std::span<const ApplicationFile> files) {
  Hints hints;
  for (const ApplicationFile& file : files) {
    for (const Change& change : read_header(file).changes) hints.add(change);
  }
  return hints;
}

class Squash {
 public:
  Squash(const Project& project, const History& history, SquashRange range)
      : history_(history),
        range_(range),
        exact_{project.dialect(), Strictness::exact},
        rehearsal_(project),
        hints_(hints_from(range.replaced)) {}

  Drafts run(const RecordedSchema& recorded, const SqlRecord& sql) {
    const Schema& declared = recorded.schema;
    const Schema& spelled = rehearsal_.spell(declared, table_names(declared));
    RowsOfReplay old_rows;
    const Schema old = replay(as_migrations(range_.replaced), old_rows);

    rehearsal_.start(as_migrations(range_.kept), as_migrations(history_.packages));
    const Schema fork = rehearsal_.db().introspect();
    Schema target = old;
    for (const std::string& name : recorded.order) {
      Table* table = find_in(target.tables, name);
      if (table == nullptr || fork.tables.contains(name) || hints_.tables_renamed_from.contains(name))
        continue;
      // The engine's spelling is noisier, and MySQL's would not do for MariaDB.
      if (differences(*table, spelled.tables.at(name), exact_).empty())
        *table = in_order_of(*table, declared.tables.at(name));
    }
    // The engine carries a table's changes over to its partitions and heirs.
    for (auto& [name, table] : target.tables) {
      if (!table.lineage.parents.empty() && fork.tables.contains(name) && !declared.tables.contains(name))
        table = fork.tables.at(name);
    }
    Drafts drafts =
        sql.parts.empty() ? draft(fork, target, recorded.order) : draft_in_rounds(old, recorded.order);

    RowsOfReplay new_rows;
    const std::vector<Difference> changed = differences(replay(drafts.files, new_rows), old, exact_);
    if (!changed.empty()) refuse(join(changed, "; ", [](const Difference& each) { return describe(each); }));
    const std::vector<std::string> tables =
        tables_with_other_rows(exact_.dialect, old_rows, new_rows, old, hints_);
    if (!tables.empty()) refuse("the kept files would leave other rows in " + join(tables, ", "));
    run_packages(rehearsal_, history_.packages);
    return drafts;
  }

 private:
  /// Programs that insert without naming columns rely on their order.
  static Table in_order_of(const Table& old, Table table) {
    std::ranges::sort(table.columns, {},
                      [&](const Column& column) { return find_named(old.columns, column.name); });
    return table;
  }

  Schema replay(const std::vector<Migration>& files, RowsOfReplay& rows) {
    std::vector<Migration> later = files;
    later.insert(later.end(), history_.packages.begin(), history_.packages.end());
    rehearsal_.start(as_migrations(range_.kept), std::move(later));
    Connection& db = rehearsal_.db();
    if (!range_.kept.empty()) rows.at_fork = read_rows(db, db.introspect());
    for (const Migration& file : files) rehearsal_.run(file);
    Schema schema = db.introspect();
    if (!range_.kept.empty()) rows.at_end = read_rows(db, schema);
    return schema;
  }

  Drafts draft(const Schema& fork, const Schema& target, const std::vector<std::string>& order) {
    const Dialect dialect = exact_.dialect;
    const std::vector<Statement> first = render_objects(dialect, target, fork).before_tables;
    Drafter drafter(dialect, history_, &rehearsal_);
    if (!first.empty()) drafter.add("create-types-and-functions", {.role = Header::Role::objects}, {first});
    drafter.add(schedule(dialect, changes_between(dialect, fork, target, hints_), fork, order, false), fork,
                {});
    // A renamed table has brought its objects along, under names that only the engine knows.
    const std::vector<Statement> last =
        render_objects(dialect, target, rehearsal_.db().introspect()).after_tables;
    if (!last.empty()) drafter.add("create-views-and-triggers", {.role = Header::Role::objects}, {last});
    return drafter.take();
  }

  /// A schema in SQL has objects to change and to drop, and not only to create.
  Drafts draft_in_rounds(const Schema& old, const std::vector<std::string>& order) {
    Drafter drafter(exact_.dialect, history_, &rehearsal_);
    SqlAuthor(rehearsal_, old, hints_).draft(drafter, {.order = order}, {});
    return drafter.take();
  }

  const History& history_;
  SquashRange range_;
  Likeness exact_;
  Rehearsal rehearsal_;
  Hints hints_;
};

}  // namespace

SquashRange after_boundary(Dialect dialect, std::span<const ApplicationFile> files) {
  std::size_t kept = files.size();
  for (; kept > 0; --kept) {
    const Header header = read_header(files[kept - 1]);
    if (header.author == Author::person || header.role == Header::Role::baseline ||
        header.role == Header::Role::framework || is_edited(dialect, files[kept - 1]))
      break;
  }
  return {files.first(kept), files.subspan(kept)};
}

Drafts squash(const Project& project, const History& history, SquashRange range,
              const RecordedSchema& recorded, const SqlRecord& sql) {
  return Squash(project, history, range).run(recorded, sql);
}

}  // namespace varve

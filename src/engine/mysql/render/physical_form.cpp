// One history serves MySQL and MariaDB, so whatever either lacks is emulated in a way that both have:
// partial, expression and over-wide unique indexes are built on invisible generated columns.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/mysql/render/mysql.hpp"
#include "schema/physical_names.hpp"
#include "sql/expression.hpp"

namespace varve::mysql {
namespace {

// The default collations take `a` and `A` for one key, which SQLite and PostgreSQL do not.
constexpr const char* kKeyCollation = "utf8mb4_bin";
constexpr int kPrefix = 255;
constexpr int kBytesPerCharacter = 4;
constexpr int kWidestKey = 3072;
constexpr int kOtherPartBytes = 8;
constexpr int kDigestBytes = 32;

std::string without_zone(std::string iso) {
  constexpr std::size_t kSeparator = 10;
  if (iso.size() <= kSeparator || iso[kSeparator] != 'T' || !iso.ends_with('Z')) return iso;
  iso[kSeparator] = ' ';
  return iso.substr(0, iso.find_first_of(".Z"));
}

/// MySQL stores an expression with backslash escapes, and reads it back by the rules of whichever session
/// opens the table. Under NO_BACKSLASH_ESCAPES the default would change, or the table not open at all.
std::string text_expression(const std::string& text) {
  if (text.find_first_of("'\\\n\r") == std::string::npos) return enclosed(kDdl.text(text));
  return fmt::format("(convert(0x{} using utf8mb4))", to_hex(text));
}

std::string default_sql(const DefaultValue& initial, const ColumnType& type) {
  const auto& [kind, value] = initial;
  switch (kind) {
    case DefaultValue::Kind::utc_clock:
      return "(UTC_TIMESTAMP)";
    case DefaultValue::Kind::clock:
      return type.kind == TypeKind::datetime && value == "CURRENT_TIMESTAMP" ? value : enclosed(value);
    case DefaultValue::Kind::text:
      if (type.kind == TypeKind::text || type.kind == TypeKind::json) return text_expression(value);
      if (type.kind == TypeKind::date) return kDdl.text(value.substr(0, value.find('T')));
      return kDdl.text(type.kind == TypeKind::datetime ? without_zone(value) : value);
    default:
      return value;
  }
}

/// Adds the column unless the table has it. Its name changes with all that it depends on, so it is
/// replaced rather than altered, and indexes that need the same one share it.
IndexPart generated_part(Table& table, std::string expression, ColumnType type) {
  std::string identity = expression;
  for (const Column& column : table.columns) {
    if (mentions(Dialect::mysql, expression, column.name)) identity += kRules.type_sql(column.type);
  }
  const std::string name = std::string(kHiddenColumnPrefix) + fingerprint(identity);
  if (find_named(table.columns, name) == nullptr) {
    const bool textual = is_textual(type);
    table.columns.push_back({.name = name,
                             .type = std::move(type),
                             .collation = textual ? kKeyCollation : "",
                             .generated = std::move(expression),
                             .invisible = true});
  }
  return {.column = name};
}

/// The values of an expression can be of any length, but their digests are equal just when they are.
IndexPart digest_part(Table& table, const std::string& sql) {
  return generated_part(table, fmt::format("unhex(sha2({}, 256))", sql),
                        {.kind = TypeKind::other, .name = fmt::format("binary({})", kDigestBytes)});
}

IndexPart expression_part(Table& table, const std::string& expression, bool unique) {
  int size = kPrefix;
  for (const Column& column : table.columns) {
    if (!mentions(Dialect::mysql, expression, column.name)) continue;
    if (column.type.kind == TypeKind::string) size = std::max(size, column.type.size);
    if (column.type.kind == TypeKind::text || column.type.kind == TypeKind::json) {
      if (unique) return digest_part(table, expression);
      return generated_part(table, fmt::format("left({}, {})", expression, kPrefix),
                            {.kind = TypeKind::string, .size = kPrefix});
    }
  }
  return generated_part(table, expression, {.kind = TypeKind::string, .size = size});
}

int bytes_of(const Table& table, const IndexPart& part) {
  const Column* column = find_named(table.columns, part.column);
  if (column == nullptr) return 0;
  if (part.prefix > 0) return part.prefix * kBytesPerCharacter;
  if (column->type.kind == TypeKind::text) return kWidestKey + 1;
  if (column->type.kind == TypeKind::other) return kDigestBytes;
  return column->type.kind == TypeKind::string ? column->type.size * kBytesPerCharacter : kOtherPartBytes;
}

/// Narrows the widest parts until the key fits. A prefix would make a unique index stricter than declared.
void fit_key(Table& table, Index& index) {
  const auto bytes = [&](const IndexPart& part) { return bytes_of(table, part); };
  for (;;) {
    int total = 0;
    for (const IndexPart& part : index.parts) total += bytes(part);
    if (total <= kWidestKey) return;
    IndexPart& widest = *std::ranges::max_element(index.parts, {}, bytes);
    if (bytes(widest) <= (index.unique ? kDigestBytes : kPrefix * kBytesPerCharacter)) return;
    if (index.unique) {
      widest = digest_part(table, kDdl.name(widest.column));
    } else {
      widest.prefix = kPrefix;
    }
  }
}

void emulate(Table& table, Index& index) {
  for (IndexPart& part : index.parts) {
    if (!part.expression.empty()) part = expression_part(table, part.expression, index.unique);
  }
  // Rows outside the predicate get NULL, which never collides. A plain index simply covers every row.
  const std::string where = std::exchange(index.where, "");
  if (index.unique && !where.empty()) {
    index.parts.push_back(
        generated_part(table, fmt::format("CASE WHEN {} THEN 1 END", where), {.kind = TypeKind::boolean}));
  }
  fit_key(table, index);
}

void compare_exactly(Table& table, const std::vector<std::string>& key) {
  for (Column& column : table.columns) {
    if (column.type.kind == TypeKind::string && contains(key, column.name)) column.collation = kKeyCollation;
  }
}

/// The engine would make one itself, and then keep or drop it as it saw fit.
void add_backing_index(Table& table, const ForeignKey& key) {
  const IndexPart part{.column = key.columns.front()};
  const auto is_generated = [&](const IndexPart& each) {
    return each.column.starts_with(kHiddenColumnPrefix);
  };
  const auto serves = [&](const Index& index) {
    return !index.parts.empty() && index.parts.front() == part &&
           std::ranges::none_of(index.parts, is_generated);
  };
  const std::vector<std::string>& primary = table.primary_key.columns;
  if ((!primary.empty() && primary.front() == part.column) || std::ranges::any_of(table.indexes, serves))
    return;
  table.indexes.push_back({.name = key.name, .parts = {part}});
}

}  // namespace

Table MysqlRules::physical_form(const LogicalTable& logical) const {
  Table table = lower_table(Dialect::mysql, logical);
  table.options = "ENGINE=InnoDB DEFAULT CHARSET=utf8mb4";
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    if (column.type.kind == TypeKind::real) column.type.kind = TypeKind::double_precision;
    if (column.type.kind == TypeKind::timestamptz) column.type.kind = TypeKind::datetime;
    if (!column.auto_increment)
      column.default_sql = default_sql(logical.columns[i].default_value, column.type);
  }
  compare_exactly(table, table.primary_key.columns);
  for (Index& index : table.indexes) {
    emulate(table, index);
    if (index.unique) compare_exactly(table, columns_of(index));
  }
  for (ForeignKey& key : table.foreign_keys) {
    if (key.on_delete == "RESTRICT") key.on_delete.clear();
    if (key.on_update == "RESTRICT") key.on_update.clear();
    compare_exactly(table, key.columns);
    add_backing_index(table, key);
  }
  return table;
}

std::string MysqlRules::type_sql(const ColumnType& type) const {
  if (type.display_width.value != 0) {
    std::string sql = type_sql({.kind = type.kind, .name = type.name});
    return sql.insert(std::min(sql.find(' '), sql.size()), fmt::format("({})", type.display_width.value));
  }
  switch (type.kind) {
    case TypeKind::string:
      return fmt::format("varchar({})", type.size);
    case TypeKind::decimal:
      return fmt::format("decimal({},{})", type.size, type.scale);
    case TypeKind::boolean:
      return "tinyint(1)";
    case TypeKind::enumeration:
      return "enum" + kDdl.texts(type.values);
    case TypeKind::other:
      return type.name;
    default:
      return std::string(name_of(type.kind));
  }
}

std::string_view base_name(const ColumnType& type) {
  return std::string_view(type.name).substr(0, type.name.find_first_of("( "));
}

}  // namespace varve::mysql

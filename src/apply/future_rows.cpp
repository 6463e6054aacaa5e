#include "apply/future_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/common/ddl.hpp"
#include "engine/rules/rules.hpp"
#include "sql/lexer.hpp"
#include "sql/quote.hpp"

namespace varve {

FutureRows::FutureRows(Dialect dialect, const Table& live)
    : dialect_(dialect),
      name_(live.name),
      source_(Ddl{dialect, live.schema}.table_name(live.name)),
      source_name_(live.name) {
  for (const Column& column : live.columns) {
    values_.push_back({.name = column.name,
                       .sql = quote_name(dialect, column.name),
                       .type = column.type,
                       .identifies = contains(live.primary_key.columns, column.name),
                       .derived_from = column.invisible ? column.generated : ""});
  }
}

FutureRows::FutureRows(Dialect dialect, std::string name) : dialect_(dialect), name_(std::move(name)) {}

void FutureRows::apply(const AddColumn& change) {
  const Column& column = change.column;
  std::string sql = column.generated.empty() ? change.backfill : column.generated;
  if (sql.empty()) sql = column.default_sql;
  const bool known = prepare_for(sql) && !has_counter(column);
  std::erase_if(values_, [&column](const Value& value) { return value.name == column.name; });
  values_.push_back(
      {.name = column.name,
       .sql = rules_of(dialect_).collated(
           rules_of(dialect_).typed(sql.empty() ? "NULL" : "(" + sql + ")", column.type), column.collation),
       .type = column.type,
       .known = known,
       .only_nulls = sql.empty() && known,
       .derived_from = column.invisible ? column.generated : ""});
}

void FutureRows::apply(const AlterColumn& change) {
  if (!change.after.generated.empty()) {
    apply(AddColumn{.table = change.table, .column = change.after});
    return;
  }
  const bool fill_is_known = prepare_for(change.backfill);
  Value* value = find_named(values_, change.after.name);
  if (value == nullptr) return;
  if (change.before.type != change.after.type || !change.renamed_values.empty()) convert(*value, change);
  value->type = change.after.type;
  if (change.before.collation != change.after.collation)
    value->sql = rules_of(dialect_).collated(value->sql, change.after.collation);
  if (change.backfill.empty()) return;
  const ColumnType& type = change.after.type;
  value->sql = fmt::format("coalesce({}, {})", rules_of(dialect_).typed(value->sql, type),
                           rules_of(dialect_).typed("(" + change.backfill + ")", type));
  value->known = value->known && fill_is_known;
  value->only_nulls = false;
}

void FutureRows::apply(const FillColumn& change) {
  const Value* source = find_named(values_, change.source);
  Value* value = find_named(values_, change.column.name);
  if (source == nullptr || value == nullptr) {
    apply(AlterColumn{change.table, change.column, change.column, change.backfill});
    return;
  }
  *value = {value->name, source->sql, source->type, source->known, source->only_nulls};
  apply(AlterColumn{change.table, {.name = value->name, .type = value->type}, change.column});
}

void FutureRows::convert(Value& value, const AlterColumn& change) const {
  const ColumnType& before = change.before.type;
  const ColumnType& after = change.after.type;
  if (!(is_textual(before) && is_textual(after)) && !(is_numeric(before) && is_numeric(after))) {
    value.known = value.only_nulls;
    return;
  }
  if (capabilities_of(dialect_).enums == EnumForm::named_type && before.kind == TypeKind::enumeration) {
    value.sql = rules_of(dialect_).typed(value.sql, before);
  }
  value.sql = Ddl{dialect_}.renamed(change, value.sql);
}

void FutureRows::apply(const RenameColumn& change) {
  if (Value* value = find_named(values_, change.from)) value->name = change.to;
}

void FutureRows::apply(const DropColumn& change) {
  std::erase_if(values_, [&change](const Value& value) { return value.name == change.column.name; });
}

bool FutureRows::only_nulls(std::string_view column) const {
  const Value* value = find_named(values_, column);
  return value != nullptr && value->only_nulls;
}

const ColumnType* FutureRows::type_of(std::string_view column) const {
  const Value* value = find_named(values_, column);
  return value != nullptr ? &value->type : nullptr;
}

std::vector<std::string> FutureRows::visible_in(std::string_view sql) const {
  return mentioned_in(join(mentioned_in(sql), " ", [this](const std::string& name) {
    const std::string& expression = find_named(values_, name)->derived_from;
    return expression.empty() ? quote_name(dialect_, name) : expression;
  }));
}

std::optional<std::string> FutureRows::unknown_in(std::string_view sql) const {
  for (std::string& column : mentioned_in(sql)) {
    if (!find_named(values_, column)->known) return std::move(column);
  }
  return std::nullopt;
}

std::vector<std::string> FutureRows::mentioned_in(std::string_view sql) const {
  std::vector<std::string> columns;
  for (const Token& token : tokenize(dialect_, sql)) {
    if (token.kind != Token::Kind::word && token.kind != Token::Kind::quoted_name) continue;
    const std::string name = value_of(dialect_, token);
    for (const Value& value : values_) {
      if (equal_ignoring_case(value.name, name) && !contains(columns, value.name))
        columns.push_back(value.name);
    }
  }
  return columns;
}

std::string FutureRows::from(std::string_view sql, std::string_view alias) const {
  const std::vector<std::string> mentioned = mentioned_in(sql);
  std::vector<std::string> shown;
  bool as_in_source = true;
  for (const Value& value : values_) {
    const bool needed = contains(mentioned, value.name);
    if (needed || value.identifies) shown.push_back(value.name);
    as_in_source = as_in_source && (!needed || is_as_in_source(value));
  }
  const std::string rows = as_in_source ? source_ : select(shown);
  const std::string called = quote_name(dialect_, alias);
  return rows == called ? rows : rows + " AS " + called;
}

bool FutureRows::is_as_in_source(const Value& value) const {
  return value.sql == quote_name(dialect_, value.name);
}

std::string FutureRows::select(const std::vector<std::string>& columns) const {
  const std::string list = join(columns, ", ", [this](const std::string& name) {
    const Value& value = *find_named(values_, name);
    return is_as_in_source(value) ? value.sql : value.sql + " AS " + quote_name(dialect_, name);
  });
  const std::string called = quote_name(dialect_, source_name_);
  return fmt::format("(SELECT {} FROM {})", list, source_ == called ? called : source_ + " AS " + called);
}

bool FutureRows::prepare_for(std::string_view sql) {
  source_name_ = name_;
  const bool usable = std::ranges::all_of(mentioned_in(sql), [this](const std::string& name) {
    return is_as_in_source(*find_named(values_, name));
  });
  if (!usable && !is_empty()) {
    std::vector<std::string> all;
    all.reserve(values_.size());
    for (const Value& value : values_) all.push_back(value.name);
    source_ = select(all);
    for (Value& value : values_) value.sql = quote_name(dialect_, value.name);
  }
  return !unknown_in(sql);
}

}  // namespace varve

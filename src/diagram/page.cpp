#include <fmt/core.h>

#include <array>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "diagram/diagram.hpp"

namespace varve {

// The files of page/, and dagre, which the build embeds.
extern const std::string_view kPageMarkup;
extern const std::string_view kPageStyle;
extern const std::string_view kLayoutScript;
extern const std::string_view kCanvasScript;
extern const std::string_view kPanelsScript;
extern const std::string_view kLayoutLibrary;
extern const std::string_view kLayoutLicence;

namespace {

std::string_view label_of(Pending pending) {
  constexpr std::array<std::string_view, 4> kLabels{"", "added", "changed", "removed"};
  return kLabels.at(static_cast<std::size_t>(pending));
}

void write_column(JsonWriter& json, const DrawnTable& drawn, const ColumnOutline& column) {
  const Pending* pending = find_in(drawn.pending_columns, column.name);
  json.begin_object().key("name").string(column.name);
  json.key("type").string(column.type);
  json.key("remarks").string(column.remarks);
  json.key("isKey").boolean(column.is_key);
  json.key("parent").string(column.parent);
  json.key("pending").string(label_of(pending != nullptr ? *pending : Pending::nothing)).end();
}

void write_table(JsonWriter& json, const DrawnTable& drawn) {
  json.begin_object().key("name").string(drawn.table.name).key("owner").string(drawn.owner);
  json.key("file").string(drawn.file).key("pending").string(label_of(drawn.pending));
  json.key("parents").strings(drawn.parents).key("migrations").strings(drawn.migrations);
  json.key("columns").begin_array();
  for (const ColumnOutline& column : drawn.table.columns) write_column(json, drawn, column);
  json.end().key("constraints").begin_array();
  for (const ConstraintOutline& index : drawn.table.indexes) json.strings({index.name, index.definition});
  for (const ConstraintOutline& check : drawn.table.checks)
    json.strings({check.name, "check " + check.definition});
  for (const ConstraintOutline& each : drawn.table.attachments) json.strings({each.name, each.definition});
  json.end().end();
}

}  // namespace

std::string to_page(const std::vector<DrawnTable>& tables, Dialect dialect) {
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("dialect").string(name_of(dialect)).key("tables").begin_array();
  for (const DrawnTable& table : tables) write_table(json, table);
  json.end().end();
  // Escaping `<` keeps a name in the data from closing the script element. The scripts show names only as
  // text.
  const std::string data = replace_all(json.take(), "<", "\\u003c");
  const std::string_view library = kLayoutLibrary.substr(0, kLayoutLibrary.rfind("\n/*!"));
  return fmt::format(
      "{}<style>\n{}</style>\n<script type=\"application/json\" id=\"schema\">{}</script>\n"
      "<script>\n/*! dagre\n{}*/\n{}\n</script>\n<script>\n{}{}{}</script>\n",
      kPageMarkup, kPageStyle, data, kLayoutLicence, library, kLayoutScript, kCanvasScript, kPanelsScript);
}

}  // namespace varve

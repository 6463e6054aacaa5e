#include "stacks/features.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "apply/source.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "engine/rules/rules.hpp"
#include "engine/session/lookups.hpp"
#include "io/files.hpp"

namespace varve::stacks {
namespace {

struct Feature {
  std::string_view name;
  std::string_view tables;  ///< Separated by spaces.
  bool on_without_file = false;
};

constexpr std::array kFeatures{
    Feature{"forms", "forms form_fields form_submissions"},
    Feature{"cms",
            "posts pages comments tags authors categories taggable_models categorizable_models commentables "
            "page_revisions redirects menus menu_items"},
    Feature{
        "commerce",
        "products product_variants product_units manufacturers orders order_items order_idempotency carts "
        "cart_items payments payment_methods payment_products payment_transactions customers subscribers "
        "subscriber_emails subscriptions gift_cards coupons transactions reviews drivers driver_pings "
        "delivery_routes delivery_stops digital_deliveries shipping_methods shipping_rates shipping_zones "
        "license_keys loyalty_points loyalty_rewards print_devices receipts tax_rates waitlist_products "
        "waitlist_restaurants auctions auction_items bids pledges"},
    Feature{"dashboard",
            "boards board_columns cards card_labels card_assignees card_comments labels ci_run_states "
            "ci_runner_samples ci_runner_alert_states requests logs",
            true},
    Feature{"marketing",
            "campaigns campaign_sends email_lists email_list_subscribers social_posts mail_preferences"},
    Feature{"monitoring", "errors"},
    Feature{"realtime", "websockets", true},
    Feature{"queue", "jobs failed_jobs", true},
};

/// Installing a feature copies these into the application's folder, where they still belong to the feature.
constexpr std::array kFeatureModels{
    "Tag.ts",        "Comment.ts", "Campaign.ts", "CampaignSend.ts", "EmailList.ts", "EmailListSubscriber.ts",
    "SocialPost.ts", "Error.ts",   "Job.ts",      "FailedJob.ts"};

const Feature* feature_of(std::string_view table) {
  return find_where(kFeatures,
                    [table](const Feature& each) { return contains(split(each.tables, ' '), table); });
}

/// The table that a file's name says it is about, or nothing.
std::string_view table_in_name(std::string_view file) {
  const auto after = [](std::string_view text, std::size_t at, std::string_view mark) {
    return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
  };
  const auto without = [](std::string_view text, std::string_view end) {
    return text.ends_with(end) ? text.substr(0, text.size() - end.size()) : std::string_view();
  };
  const auto is_name = [](std::string_view text) {
    return !text.empty() && text.find('-') == std::string_view::npos;
  };

  const std::string_view indexed = without(after(file, file.rfind("-in-"), "-in-"), ".sql");
  if (is_name(indexed)) return indexed;
  const std::string_view created = without(after(file, file.rfind("-create-"), "-create-"), "-table.sql");
  if (is_name(created)) return created;
  const std::string_view altered = after(file, file.find("-alter-"), "-alter-");
  const std::size_t end = altered.find('-');
  return end == std::string_view::npos ? std::string_view() : altered.substr(0, end);
}

std::vector<std::string> tables_of(Dialect dialect, const Migration& file) {
  const Header header = read_header(file);
  if (header.author != Author::varve) return {std::string(table_in_name(file.name))};
  std::vector<std::string> tables;
  if (header.role == Header::Role::changes) {
    for (const Change& change : header.changes) {
      tables.push_back(table_of(change));
      if (const auto* rename = std::get_if<RenameTable>(&change)) tables.push_back(rename->from);
    }
  } else if (header.role == Header::Role::framework) {
    for_each_statement(dialect, file, [&](const SourceStatement& statement) {
      const std::string sql =
          rules_of(dialect).without_guard(statement.sql).value_or(std::string(statement.sql));
      tables.push_back(effects_of(dialect, sql).table);
    });
  }
  return tables;
}

bool read_switch(const Application& application, std::string_view feature) {
  if (!is_file(join_path(application.root, fmt::format("config/{}.ts", feature)))) {
    return find_named(kFeatures, feature)->on_without_file;
  }
  const std::optional<Setting> enabled = application.setting(feature, {"enabled"});
  if (enabled && !enabled->truthy) return false;
  const std::optional<Setting> environments = application.setting(feature, {"env"});
  return !environments || environments->items.empty() ||
         contains(environments->items, application.variable("APP_ENV").value_or("local"));
}

bool is_applications_own(const Application& application, std::string_view table) {
  const std::string folder = relative_to(application.root, application.models_folder);
  return std::ranges::any_of(application.own_models(), [&](const ModelFacts& model) {
    return model.table == table && parent_of(model.file) == folder &&
           !contains(kFeatureModels, relative_to(folder, model.file));
  });
}

}  // namespace

std::optional<std::string> FeatureGates::holds_back(const Migration& file) const {
  for (const std::string& table : tables_of(dialect_, file)) {
    if (std::optional<std::string> reason = hides(table)) return reason;
  }
  return std::nullopt;
}

std::optional<Substitution> FeatureGates::filter(Connection& db, const Effects& effects) const {
  // Stacks rebuilds a SQLite table through a copy of this name.
  constexpr std::string_view kCopy = "_qb_tmp_";
  const std::string_view table = effects.table;
  const std::optional<std::string> reason =
      hides(table.starts_with(kCopy) ? table.substr(kCopy.size()) : table);
  if (!reason) return std::nullopt;
  // Stacks keeps data statements, and fails at them when the table is not there.
  if (effects.changes_data() && !look_up_columns(db, effects.table).empty()) return std::nullopt;
  return Substitution{.reason = *reason};
}

std::optional<std::string> FeatureGates::hides(std::string_view table) const {
  const Feature* feature = feature_of(table);
  if (feature == nullptr || is_on(feature->name) || is_applications_own(application_, table))
    return std::nullopt;
  return fmt::format("`{0}` belongs to the feature `{1}`, which config/{1}.ts does not switch on", table,
                     feature->name);
}

bool FeatureGates::is_on(std::string_view feature) const {
  if (const bool* known = find_in(switches_, feature)) return *known;
  return switches_.emplace(feature, read_switch(application_, feature)).first->second;
}

}  // namespace varve::stacks

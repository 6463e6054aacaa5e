#include "stacks/framework_tables.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/values.hpp"
#include "stacks/by_engine.hpp"

namespace varve::stacks {
namespace {

using Group = FrameworkTable::Group;
using Names = std::vector<std::string>;
using Tables = std::vector<FrameworkTable>;

/// Stacks writes these types by hand, so on SQLite they are not the ones that a model's columns get.
ColumnType spelled(std::string_view sql) { return {.kind = TypeKind::other, .name = std::string(sql)}; }

Column string(std::string name, int length = 255) {
  return {std::move(name), spelled(fmt::format("VARCHAR({})", length))};
}
Column text(std::string name) { return {std::move(name), {TypeKind::text}}; }
Column integer(std::string name) { return {std::move(name), {TypeKind::integer}}; }
Column bigint(std::string name) { return {std::move(name), spelled("BIGINT")}; }

Column required(Column column, std::string_view default_sql = "") {
  column.nullable = false;
  column.default_sql = default_sql;
  return column;
}

Index index_on(const std::string& table, const std::string& column) {
  return plain_index("idx_" + table + "_" + column, {column});
}

/// Without a name it is a UNIQUE constraint, which the engine names.
Index unique(std::string name, const Names& columns) {
  Index made = plain_index(std::move(name), columns, true);
  made.constraint = made.name.empty();
  return made;
}

/// Defines the tables as Stacks spells them for one dialect.
class Definitions {
 public:
  explicit Definitions(Dialect dialect) : sql_(by_engine(dialect)) {}

  [[nodiscard]] Tables auth() const {
    const Column expiry = timestamp("expires_at");
    return {
        {with_id("oauth_clients", {required(string("name")), string("secret", 100), string("provider"),
                                   required(string("redirect", 2000)), flag("personal_access_client"),
                                   flag("password_client"), flag("revoked"), created_, updated_})},
        {.definition = with_id("oauth_access_tokens",
                               {user_, required(integer("oauth_client_id")), required(text("token")),
                                string("name"), text("scopes"), flag("revoked"), expiry, string("user_agent"),
                                string("ip_address", 45), created_, updated_},
                               {index_on("oauth_access_tokens", "token")}),
         .added_if_missing = {"user_agent", "ip_address"}},
        {with_id("oauth_refresh_tokens",
                 {required(integer("access_token_id")), required(text("token")), flag("revoked"), expiry,
                  created_},
                 {index_on("oauth_refresh_tokens", "token")})},
        {.definition = with_id("password_resets",
                               {required(string("email")), required(string("token")), expiry, created_},
                               {index_on("password_resets", "email")}),
         .added_if_missing = {"expires_at"}},
        {with_id("email_verifications", {user_, required(string("token")), required(expiry), created_},
                 {index_on("email_verifications", "user_id")})},
        {keyed("passkeys", {"id"},
               {string("id"), required(text("cred_public_key")), user_, required(string("webauthn_user_id")),
                required(integer("counter"), "0"), string("credential_type", 50), string("device_type", 50),
                flag("backup_eligible"), flag("backup_status"), text("transports"), created_,
                timestamp("last_used_at")},
               {index_on("passkeys", "user_id")})},
        {with_id(
            "webauthn_challenges",
            {user_, required(text("challenge")), required(string("purpose", 20)), required(expiry), created_},
            {unique("idx_webauthn_challenges_user_purpose", {"user_id", "purpose"})})},
        {keyed("two_factor_challenges", {"id"}, {string("id"), user_, required(expiry), created_},
               {index_on("two_factor_challenges", "user_id")})},
        {keyed("two_factor_pending_secrets", {"user_id"},
               {integer("user_id"), required(string("secret")), required(expiry), created_})},
    };
  }

  [[nodiscard]] Tables notifications() const {
    const Column channel = required(string("channel", 50));
    return {
        {.definition = with_id("notifications",
                               {reference("user_id"), required(string("type")), required(text("data")),
                                timestamp("read_at"), string("uuid"), created_, updated_},
                               {plain_index("idx_notifications_user", {"user_id"})}, sql_.big_key),
         .refers_to_user = true},
        {with_id("notification_preferences",
                 {required(reference("user_id")), channel, flag("enabled", true), string("category"),
                  created_, updated_},
                 {unique("", {"user_id", "channel", "category"}),
                  plain_index("idx_notification_preferences_user", {"user_id"})},
                 sql_.big_key)},
        {.definition = with_id(
             "notification_deliveries",
             {integer("user_id"), channel, required(text("recipient")), string("subject"),
              required(text("body")), required(string("status", 50), "'pending'"), text("error"),
              text("metadata"), timestamp("sent_at"), created_, updated_},
             {index_on("notification_deliveries", "channel"), index_on("notification_deliveries", "status")},
             sql_.big_key),
         .refers_to_user = true},
    };
  }

  [[nodiscard]] Tables roles() const {
    return {{guarded_names("roles")},
            {guarded_names("permissions")},
            {grants("user", "role")},
            {grants("user", "permission")},
            {grants("role", "permission")}};
  }

  [[nodiscard]] Tables traits() const {
    return {
        {with_id("commentables",
                 {required(string("title")), required(text("body")),
                  required(string("status", 50), "'pending'"), bigint("approved_at"), bigint("rejected_at"),
                  required(integer("commentables_id")), required(string("commentables_type")),
                  integer("user_id"), flag("is_active", true), timestamp("created_at"), updated_},
                 {plain_index("commentables_owner_index", {"commentables_type", "commentables_id"}),
                  plain_index("commentables_status_index", {"status"})})},
        {.definition = labels("taggable"), .added_if_missing = {"taggable_id"}},
        {.definition = labels("categorizable"), .added_if_missing = {"categorizable_id"}},
        {label_uses("taggable", "tag_id")},
        {label_uses("categorizable", "category_id")},
        {with_id(
            "commentable_upvotes",
            {integer("user_id"), required(integer("upvoteable_id")), required(string("upvoteable_type")),
             timestamp("created_at")},
            {plain_index("commentable_upvotes_target_index", {"upvoteable_type", "upvoteable_id"}),
             unique("commentable_upvotes_user_unique", {"upvoteable_type", "upvoteable_id", "user_id"})})},
    };
  }

  [[nodiscard]] Table likes(const Likes& likes) const {
    return with_id(likes.table, {required(integer(likes.key)), user_, timestamp("created_at"), updated_},
                   {unique("", {likes.key, "user_id"})});
  }

  [[nodiscard]] Table users() const {
    return {.name = "users",
            .columns = {timestamp("email_verified_at"), timestamp("password_changed_at"),
                        string("two_factor_secret"), flag("two_factor_enabled"),
                        bigint("two_factor_last_used_step"), string("stripe_id")},
            .indexes = {unique("idx_users_stripe_id", {"stripe_id"})}};
  }

 private:
  [[nodiscard]] Column timestamp(std::string name) const {
    return {std::move(name), spelled(sql_.timestamp)};
  }
  [[nodiscard]] Column reference(std::string name) const { return {std::move(name), {sql_.big_key}}; }
  [[nodiscard]] Column flag(std::string name, bool initially = false) const {
    return required({std::move(name), spelled("BOOLEAN")}, initially ? sql_.true_value : sql_.false_value);
  }

  [[nodiscard]] Table keyed(std::string name, Names key, std::vector<Column> columns,
                            std::vector<Index> indexes = {}) const {
    return {.name = std::move(name),
            .columns = std::move(columns),
            .primary_key = {.columns = std::move(key)},
            .indexes = std::move(indexes),
            .options = std::string(sql_.table_options)};
  }

  /// A table that starts with an auto-increment `id`. Naming a sequence makes that a serial on PostgreSQL.
  [[nodiscard]] Table with_id(const std::string& name, std::vector<Column> columns,
                              std::vector<Index> indexes = {}, TypeKind id_type = TypeKind::integer) const {
    columns.insert(columns.begin(), {.name = "id",
                                     .type = {id_type},
                                     .nullable = false,
                                     .auto_increment = true,
                                     .sequence = name + "_id_seq"});
    return keyed(name, {"id"}, std::move(columns), std::move(indexes));
  }

  [[nodiscard]] Table guarded_names(const std::string& name) const {
    return with_id(name,
                   {required(string("name")), required(string("guard_name"), "'web'"), text("description"),
                    created_, updated_},
                   {unique("", {"name", "guard_name"})});
  }

  [[nodiscard]] Table grants(const std::string& holder, const std::string& held) const {
    return keyed(holder + "_" + held + "s", {holder + "_id", held + "_id"},
                 {required(integer(holder + "_id")), required(integer(held + "_id")), created_});
  }

  [[nodiscard]] Table labels(const std::string& trait) const {
    return with_id(trait + "s",
                   {required(string("name")), required(string("slug")), text("description"),
                    flag("is_active", true), required(integer(trait + "_id"), "0"),
                    required(string(trait + "_type")), timestamp("created_at"), updated_},
                   {unique(trait + "s_owner_slug_unique", {trait + "_type", trait + "_id", "slug"})});
  }

  [[nodiscard]] Table label_uses(const std::string& trait, const std::string& label_key) const {
    return with_id(trait + "_models",
                   {required(reference(label_key)), required(reference(trait + "_id")),
                    required(string(trait + "_type"), "'posts'"), required(created_, sql_.utc_now), updated_},
                   {unique(trait + "_models_unique", {label_key, trait + "_id", trait + "_type"})},
                   sql_.big_key);
  }

  const ByEngine& sql_;
  Column user_ = required(integer("user_id"));
  Column created_{
      .name = "created_at", .type = spelled(sql_.timestamp), .default_sql = std::string(sql_.utc_now)};
  Column updated_ = timestamp("updated_at");
};

}  // namespace

std::vector<FrameworkTable> fixed_tables(Dialect dialect) {
  Tables all;
  const auto add = [&all](Group group, Tables tables) {
    for (FrameworkTable& table : tables) table.group = group;
    append(all, std::move(tables));
  };
  const Definitions definitions(dialect);
  add(Group::auth, definitions.auth());
  add(Group::notification, definitions.notifications());
  add(Group::role, definitions.roles());
  add(Group::trait, definitions.traits());
  return all;
}

FrameworkTable likes_table(Dialect dialect, const ModelFacts& model, const Likes& likes) {
  return {.definition = Definitions(dialect).likes(likes), .group = Group::trait, .needs = model.table};
}

FrameworkTable users_additions(Dialect dialect) {
  FrameworkTable users{.definition = Definitions(dialect).users()};
  for (const Column& column : users.definition.columns) users.added_if_missing.push_back(column.name);
  return users;
}

Column uuid_column(Dialect dialect) { return {"uuid", spelled(by_engine(dialect).uuid)}; }

}  // namespace varve::stacks

#include "stacks/framework_tables.hpp"

#include <utility>

#include "base/values.hpp"

namespace varve::stacks {
namespace {

using Column = FrameworkColumn;
using Type = FrameworkColumn::Type;
using Group = FrameworkTable::Group;
using Tables = std::vector<FrameworkTable>;

Column id(Type type = Type::id) { return {"id", type}; }
Column string(std::string name, int length = 255) { return {std::move(name), Type::string, length}; }
Column text(std::string name) { return {std::move(name), Type::text}; }
Column integer(std::string name) { return {std::move(name), Type::integer}; }
Column bigint(std::string name) { return {std::move(name), Type::bigint}; }
Column reference(std::string name) { return {std::move(name), Type::big_reference}; }
Column timestamp(std::string name) { return {std::move(name), Type::timestamp}; }
Column created() { return timestamp("created_at").with_default("CURRENT_TIMESTAMP"); }
Column updated() { return timestamp("updated_at"); }
Column user() { return integer("user_id").not_null(); }

Column flag(std::string name, std::string_view initially = "false") {
  return Column{std::move(name), Type::boolean}.not_null().with_default(initially);
}

FrameworkIndex index_on(const std::string& table, const std::string& column) {
  return {"idx_" + table + "_" + column, {column}};
}

Tables auth_tables() {
  const Column expiry = timestamp("expires_at");
  return {
      {.name = "oauth_clients",
       .columns = {id(), string("name").not_null(), string("secret", 100), string("provider"),
                   string("redirect", 2000).not_null(), flag("personal_access_client"),
                   flag("password_client"), flag("revoked"), created(), updated()}},
      {.name = "oauth_access_tokens",
       .columns = {id(), user(), integer("oauth_client_id").not_null(), text("token").not_null(),
                   string("name"), text("scopes"), flag("revoked"), expiry,
                   string("user_agent").added_if_missing(), string("ip_address", 45).added_if_missing(),
                   created(), updated()},
       .indexes = {index_on("oauth_access_tokens", "token")}},
      {.name = "oauth_refresh_tokens",
       .columns = {id(), integer("access_token_id").not_null(), text("token").not_null(), flag("revoked"),
                   expiry, created()},
       .indexes = {index_on("oauth_refresh_tokens", "token")}},
      {.name = "password_resets",
       .columns = {id(), string("email").not_null(), string("token").not_null(), expiry.added_if_missing(),
                   created()},
       .indexes = {index_on("password_resets", "email")}},
      {.name = "email_verifications",
       .columns = {id(), user(), string("token").not_null(), expiry.not_null(), created()},
       .indexes = {index_on("email_verifications", "user_id")}},
      {.name = "passkeys",
       .columns = {string("id"), text("cred_public_key").not_null(), user(),
                   string("webauthn_user_id").not_null(), integer("counter").not_null().with_default("0"),
                   string("credential_type", 50), string("device_type", 50), flag("backup_eligible"),
                   flag("backup_status"), text("transports"), created(), timestamp("last_used_at")},
       .indexes = {index_on("passkeys", "user_id")},
       .key = {"id"}},
      {.name = "webauthn_challenges",
       .columns = {id(), user(), text("challenge").not_null(), string("purpose", 20).not_null(),
                   expiry.not_null(), created()},
       .indexes = {{"idx_webauthn_challenges_user_purpose", {"user_id", "purpose"}, true}}},
      {.name = "two_factor_challenges",
       .columns = {string("id"), user(), expiry.not_null(), created()},
       .indexes = {index_on("two_factor_challenges", "user_id")},
       .key = {"id"}},
      {.name = "two_factor_pending_secrets",
       .columns = {integer("user_id"), string("secret").not_null(), expiry.not_null(), created()},
       .key = {"user_id"}},
  };
}

Tables notification_tables() {
  const Column channel = string("channel", 50).not_null();
  return {
      {.name = "notifications",
       .columns = {id(Type::big_id), reference("user_id"), string("type").not_null(), text("data").not_null(),
                   timestamp("read_at"), string("uuid"), created(), updated()},
       .indexes = {{"idx_notifications_user", {"user_id"}}},
       .refers_to_user = true},
      {.name = "notification_preferences",
       .columns = {id(Type::big_id), reference("user_id").not_null(), channel, flag("enabled", "true"),
                   string("category"), created(), updated()},
       .indexes = {{"idx_notification_preferences_user", {"user_id"}}},
       .unique = {"user_id", "channel", "category"}},
      {.name = "notification_deliveries",
       .columns = {id(Type::big_id), integer("user_id"), channel, text("recipient").not_null(),
                   string("subject"), text("body").not_null(),
                   string("status", 50).not_null().with_default("'pending'"), text("error"), text("metadata"),
                   timestamp("sent_at"), created(), updated()},
       .indexes = {index_on("notification_deliveries", "channel"),
                   index_on("notification_deliveries", "status")},
       .refers_to_user = true},
  };
}

FrameworkTable guarded_names(std::string name) {
  return {.name = std::move(name),
          .columns = {id(), string("name").not_null(), string("guard_name").not_null().with_default("'web'"),
                      text("description"), created(), updated()},
          .unique = {"name", "guard_name"}};
}

FrameworkTable grants(const std::string& holder, const std::string& held) {
  return {.name = holder + "_" + held + "s",
          .columns = {integer(holder + "_id").not_null(), integer(held + "_id").not_null(), created()},
          .key = {holder + "_id", held + "_id"}};
}

Tables role_tables() {
  return {guarded_names("roles"), guarded_names("permissions"), grants("user", "role"),
          grants("user", "permission"), grants("role", "permission")};
}

FrameworkTable labels(const std::string& trait) {
  return {.name = trait + "s",
          .columns = {id(), string("name").not_null(), string("slug").not_null(), text("description"),
                      flag("is_active", "true"),
                      integer(trait + "_id").not_null().with_default("0").added_if_missing(),
                      string(trait + "_type").not_null(), timestamp("created_at"), updated()},
          .indexes = {{trait + "s_owner_slug_unique", {trait + "_type", trait + "_id", "slug"}, true}}};
}

FrameworkTable label_uses(const std::string& trait, const std::string& label_key) {
  return {.name = trait + "_models",
          .columns = {id(Type::big_id), reference(label_key).not_null(), reference(trait + "_id").not_null(),
                      string(trait + "_type").not_null().with_default("'posts'"), created().not_null(),
                      updated()},
          .indexes = {{trait + "_models_unique", {label_key, trait + "_id", trait + "_type"}, true}}};
}

Tables trait_tables() {
  return {
      {.name = "commentables",
       .columns = {id(), string("title").not_null(), text("body").not_null(),
                   string("status", 50).not_null().with_default("'pending'"), bigint("approved_at"),
                   bigint("rejected_at"), integer("commentables_id").not_null(),
                   string("commentables_type").not_null(), integer("user_id"), flag("is_active", "true"),
                   timestamp("created_at"), updated()},
       .indexes = {{"commentables_owner_index", {"commentables_type", "commentables_id"}},
                   {"commentables_status_index", {"status"}}}},
      labels("taggable"),
      labels("categorizable"),
      label_uses("taggable", "tag_id"),
      label_uses("categorizable", "category_id"),
      {.name = "commentable_upvotes",
       .columns = {id(), integer("user_id"), integer("upvoteable_id").not_null(),
                   string("upvoteable_type").not_null(), timestamp("created_at")},
       .indexes = {{"commentable_upvotes_target_index", {"upvoteable_type", "upvoteable_id"}},
                   {"commentable_upvotes_user_unique",
                    {"upvoteable_type", "upvoteable_id", "user_id"},
                    true}}},
  };
}

Tables all_fixed_tables() {
  Tables all;
  const auto add = [&all](Group group, Tables tables) {
    for (FrameworkTable& table : tables) table.group = group;
    append(all, std::move(tables));
  };
  add(Group::auth, auth_tables());
  add(Group::notification, notification_tables());
  add(Group::role, role_tables());
  add(Group::trait, trait_tables());
  return all;
}

}  // namespace

FrameworkColumn FrameworkColumn::not_null() const {
  FrameworkColumn column = *this;
  column.required = true;
  return column;
}

FrameworkColumn FrameworkColumn::with_default(std::string_view sql) const {
  FrameworkColumn column = *this;
  column.default_sql = sql;
  return column;
}

FrameworkColumn FrameworkColumn::added_if_missing() const {
  FrameworkColumn column = *this;
  column.retrofitted = true;
  return column;
}

const std::vector<FrameworkTable>& fixed_tables() {
  static const Tables tables = all_fixed_tables();
  return tables;
}

FrameworkTable likes_table(const Likes& likes) {
  return {.name = likes.table,
          .group = Group::trait,
          .columns = {id(), integer(likes.key).not_null(), user(), timestamp("created_at"), updated()},
          .unique = {likes.key, "user_id"}};
}

const FrameworkTable& users_additions() {
  static const FrameworkTable users{.name = "users",
                                    .columns = {timestamp("email_verified_at").added_if_missing(),
                                                timestamp("password_changed_at").added_if_missing(),
                                                string("two_factor_secret").added_if_missing(),
                                                flag("two_factor_enabled").added_if_missing(),
                                                bigint("two_factor_last_used_step").added_if_missing(),
                                                string("stripe_id").added_if_missing()},
                                    .indexes = {{"idx_users_stripe_id", {"stripe_id"}, true}}};
  return users;
}

FrameworkColumn uuid_column() { return Column{"uuid", Type::uuid}.added_if_missing(); }

}  // namespace varve::stacks

#include <array>
#include <set>
#include <vector>

#include "base/values.hpp"
#include "source/typescript/module.hpp"

namespace varve::models {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_access(const Node& node) { return node.kind == Kind::member || node.kind == Kind::subscript; }

bool is_function(const Node& node) {
  return node.kind == Kind::function || node.kind == Kind::function_declaration || node.kind == Kind::method;
}

/// The name whose value `node` is, or is a part of. Empty when it is a new value.
std::string_view owner_of(const Node& node) {
  if (is_access(node)) return owner_of(node.first());
  if (node.kind == Kind::call && contains(Names{"Object.values", "Object.entries"}, node.first().text)) {
    return owner_of(node.last().first());
  }
  return node.kind == Kind::identifier ? node.text : "";
}

/// Follows the code that runs while a file loads: its statements, and the functions that those call.
class Search {
 public:
  explicit Search(const Bindings& names) : names_(names) {}

  Modifications run(const Node& program) {
    for (pending_ = {&program}; !pending_.empty();) {
      const Node* code = pending_.back();
      pending_.pop_back();
      visit(*code);
    }
    spread_through_aliases();
    return std::move(found_);
  }

 private:
  void visit(const Node& node) {
    if (is_function(node)) return;
    if (node.kind == Kind::assignment && is_access(node.first())) {
      mark(node.first(), node);
    } else if (node.kind == Kind::unary && node.first().text == "delete") {
      mark(node.last(), node);
    } else if (node.kind == Kind::declarator) {
      alias(node.first(), node.child(1));
    } else if (node.kind == Kind::loop_over) {
      alias(node.without_tokens().first(), node.without_tokens().child(1));
    } else if (node.kind == Kind::expression_statement && node.first().kind == Kind::call) {
      visit_discarded_call(node.first());
    } else if (node.kind == Kind::call) {
      visit_call(node);
    }
    for (const Node& child : node.children) visit(child);
  }

  // A call whose result is thrown away is there for its effect, on its receiver or its arguments.
  void visit_discarded_call(const Node& call) {
    const Node& callee = call.first();
    if (owner_of(callee) == "console" || owner_of(callee) == "Object" || callee.last().text == "forEach")
      return;
    const Node* receiver = &callee;
    while (receiver->kind == Kind::call || is_access(*receiver)) receiver = &receiver->first();
    if (is_access(callee)) mark(*receiver, call);
    if (contains(Names{"push", "unshift", "add", "set"}, callee.last().text)) return;
    for (const Node& argument : call.last().children) mark(argument, call);
  }

  void visit_call(const Node& call) {
    constexpr std::array<std::string_view, 9> kChangeReceiver{
        "push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "copyWithin"};
    constexpr std::array<std::string_view, 5> kChangeArgument{"Object.assign", "Object.defineProperty",
                                                              "Object.defineProperties", "Reflect.set",
                                                              "Reflect.deleteProperty"};
    const Node& callee = call.first();
    if (callee.kind == Kind::member && contains(kChangeReceiver, callee.last().text))
      mark(callee.first(), call);
    if (callee.kind == Kind::member && !contains(Names{"validate", "test"}, callee.last().text)) {
      found_.called_on.emplace(callee.first().text, &call);
    }
    if (contains(kChangeArgument, callee.text)) mark(call.last().first(), call);

    if (const Node* function = enter(callee)) {
      const Node& parameters = parameters_of(*function);
      for (std::size_t i = 0; i < call.last().children.size(); ++i) {
        alias(parameters.kind == Kind::parameters ? parameters.child(i) : parameters, call.last().child(i));
      }
    }
    if (!contains(Names{"forEach", "map", "flatMap", "filter", "reduce"}, callee.last().text)) return;
    if (const Node* callback = enter(call.last().first())) alias(parameters_of(*callback), callee.first());
  }

  static const Node& parameters_of(const Node& function) {
    return function.child(function.children.size() - 2);
  }

  /// Returns the function that `callee` is or names, and includes its body in the search.
  const Node* enter(const Node& callee) {
    const Node* function = &callee;
    if (const Binding* named = callee.kind == Kind::identifier ? find_in(names_, callee.text) : nullptr) {
      function = named->node->kind == Kind::declarator ? &named->node->last() : named->node;
    }
    if (!is_function(*function)) return nullptr;
    if (entered_.insert(function).second) pending_.push_back(&function->last());
    return function;
  }

  void mark(const Node& value, const Node& by) {
    if (const std::string_view name = owner_of(value); !name.empty()) found_.changed.emplace(name, &by);
  }

  void alias(const Node& pattern, const Node& value) {
    const std::string_view owner = owner_of(value);
    if (owner.empty()) return;
    for (const std::string_view name : names_in(pattern)) owners_[name].insert(owner);
  }

  void spread_through_aliases() {
    std::vector<std::pair<std::string_view, const Node*>> changed(found_.changed.begin(),
                                                                  found_.changed.end());
    while (!changed.empty()) {
      const auto [name, by] = changed.back();
      changed.pop_back();
      for (const std::string_view owner : owners_[name]) {
        if (found_.changed.emplace(owner, by).second) changed.emplace_back(owner, by);
      }
    }
  }

  const Bindings& names_;
  std::vector<const Node*> pending_;
  std::set<const Node*> entered_;
  std::map<std::string_view, std::set<std::string_view>> owners_;
  Modifications found_;
};

}  // namespace

Modifications find_modifications(const Node& program, const Bindings& names) {
  return Search(names).run(program);
}

}  // namespace varve::models

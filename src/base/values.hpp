#pragma once

#include <iterator>
#include <string_view>
#include <utility>

namespace varve {

/// A visitor made of lambdas.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// The first item that passes the test, or null.
template <class Range, class Test>
auto find_where(Range& items, Test test) -> decltype(&*std::begin(items)) {
  for (auto& item : items) {
    if (test(item)) return &item;
  }
  return nullptr;
}

/// The item whose `name` this is, or null.
template <class Range>
auto find_named(Range& items, std::string_view name) {
  return find_where(items, [name](const auto& item) { return item.name == name; });
}

/// The value under this key of a map, or null.
template <class Map, class Key>
auto find_in(Map& map, const Key& key) -> decltype(&map.begin()->second) {
  const auto entry = map.find(key);
  return entry == map.end() ? nullptr : &entry->second;
}

template <class Range, class Value>
bool contains(const Range& items, const Value& value) {
  return find_where(items, [&value](const auto& item) { return item == value; }) != nullptr;
}

template <class Vector>
void append(Vector& items, Vector more) {
  items.insert(items.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace varve

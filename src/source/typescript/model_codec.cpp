#include <type_traits>
#include <utility>

#include "source/typescript/model_set.hpp"

namespace varve::models {
namespace {

template <class T, class... Options>
concept OneOf = (std::is_same_v<std::remove_const_t<T>, Options> || ...);

/// Calls `visit` with all of a struct's fields. A structured binding must name every field, so a field
/// that is added to one of these stops the build here instead of going missing from the cache.
template <class T, class Visit>
void with_fields(T& value, Visit& visit) {
  if constexpr (OneOf<T, Literal, Likes>) {
    auto& [a, b] = value;
    visit(a, b);
  } else if constexpr (OneOf<T, Place, Origin, Origin::Member, Check>) {
    auto& [a, b, c] = value;
    visit(a, b, c);
  } else if constexpr (OneOf<T, Reference, IndexPart>) {
    auto& [a, b, c, d] = value;
    visit(a, b, c, d);
  } else if constexpr (OneOf<T, Link, Location, Diagnostic>) {
    auto& [a, b, c, d, e] = value;
    visit(a, b, c, d, e);
  } else if constexpr (OneOf<T, ModelFacts>) {
    auto& [a, b, c, d, e, f] = value;
    visit(a, b, c, d, e, f);
  } else if constexpr (OneOf<T, Pivot, Index>) {
    auto& [a, b, c, d, e, f, g, h] = value;
    visit(a, b, c, d, e, f, g, h);
  } else if constexpr (OneOf<T, PlanTable>) {
    auto& [a, b, c, d, e, f, g, h, i] = value;
    visit(a, b, c, d, e, f, g, h, i);
  } else if constexpr (OneOf<T, PlanColumn>) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
  } else {
    static_assert(OneOf<T, Model>);
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
  }
}

class Encoder {
 public:
  template <class... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }
  std::string take() { return std::move(bytes_); }

 private:
  void put_size(std::size_t size) {
    for (; size >= 0x80; size >>= 7) bytes_ += static_cast<char>(size | 0x80);
    bytes_ += static_cast<char>(size);
  }
  void put(const std::string& text) {
    put_size(text.size());
    bytes_ += text;
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put_size(items.size());
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::map<std::string, T>& entries) {
    put_size(entries.size());
    for (const auto& [key, value] : entries) (*this)(key, value);
  }
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_class_v<T>) {
      with_fields(value, *this);
    } else {
      put_size(static_cast<std::size_t>(value));
    }
  }

  std::string bytes_;
};

/// Reading past the end gives zeros, and makes `ended_well` false.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (get(fields), ...);
  }
  [[nodiscard]] bool ended_well() const { return rest_.empty() && !overran_; }

 private:
  std::size_t get_number() {
    std::size_t number = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      number |= std::size_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return number;
    }
    overran_ = true;
    return 0;
  }
  std::size_t get_size() {
    const std::size_t size = get_number();
    overran_ |= size > rest_.size();
    return overran_ ? 0 : size;
  }
  void get(std::string& text) {
    const std::size_t size = get_size();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  template <class T>
  void get(std::optional<T>& value) {
    if (get_number() != 0) get(value.emplace());
  }
  template <class T>
  void get(std::vector<T>& items) {
    items.resize(get_size());
    for (T& item : items) get(item);
  }
  template <class T>
  void get(std::map<std::string, T>& entries) {
    for (std::size_t left = get_size(); left > 0; --left) {
      std::string key;
      get(key);
      get(entries.emplace_hint(entries.end(), std::move(key), T{})->second);
    }
  }
  template <class T>
  void get(T& value) {
    if constexpr (std::is_class_v<T>) {
      with_fields(value, *this);
    } else {
      value = static_cast<T>(get_number());
    }
  }

  std::string_view rest_;
  bool overran_ = false;
};

template <class T>
std::string encode_list(const std::vector<T>& items) {
  Encoder encoder;
  encoder(items);
  return encoder.take();
}

template <class T>
std::vector<T> decode_list(std::string_view bytes) {
  std::vector<T> items;
  Decoder decoder(bytes);
  decoder(items);
  if (!decoder.ended_well()) items.clear();
  return items;
}

}  // namespace

std::string encode(const std::vector<Model>& models) { return encode_list(models); }
std::vector<Model> decode(std::string_view bytes) { return decode_list<Model>(bytes); }

}  // namespace varve::models

namespace varve {

std::string encode_facts(const std::vector<ModelFacts>& facts) { return models::encode_list(facts); }
std::vector<ModelFacts> decode_facts(std::string_view bytes) {
  return models::decode_list<ModelFacts>(bytes);
}

}  // namespace varve

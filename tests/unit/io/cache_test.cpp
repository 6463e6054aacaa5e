#include "io/cache.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>

#include "io/files.hpp"

namespace varve {
namespace {

class CacheTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(::mkdtemp(folder.data()), nullptr); }
  void TearDown() override { remove_path(folder); }

  /// Makes every file an hour older, so that the order of use does not depend on the clock's resolution.
  void let_time_pass() const {
    for (const auto& file : std::filesystem::directory_iterator(folder))
      std::filesystem::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
  }

  std::string folder = testing::TempDir() + "varve-cache-XXXXXX";
};

TEST_F(CacheTest, TellsKeysApartByTheirParts) {
  const Cache cache(folder);
  cache.store({"ab", "c"}, "first");
  cache.store({"ab", "c"}, "second");
  EXPECT_EQ(cache.load({"ab", "c"}), "second");
  EXPECT_EQ(cache.load({"a", "bc"}), std::nullopt);
}

TEST_F(CacheTest, EvictsWhatWasUsedLongestAgo) {
  const Cache cache(folder, 3500);
  const std::string value(1000, 'x');
  for (const char* name : {"a", "b", "c"}) {
    cache.store({name}, value);
    let_time_pass();
  }
  ASSERT_EQ(cache.load({"a"}), value);
  cache.store({"d"}, value);
  EXPECT_EQ(cache.load({"b"}), std::nullopt);
  for (const char* name : {"a", "c", "d"}) EXPECT_EQ(cache.load({name}), value) << name;
}

TEST_F(CacheTest, KeepsNoMoreThanItsNumberOfEntries) {
  const Cache cache(folder);
  for (std::size_t i = 0; i < Cache::kMostEntries + 3; ++i) {
    cache.store({std::to_string(i)}, "small");
    ASSERT_EQ(cache.load({std::to_string(i)}), "small");
  }
  EXPECT_EQ(list_folder(folder).size(), Cache::kMostEntries);
}

TEST_F(CacheTest, DoesNotLetOneValueDisplaceAllOthers) {
  const Cache cache(folder, 3500);
  cache.store({"small"}, "x");
  cache.store({"large"}, std::string(3400, 'x'));
  EXPECT_EQ(cache.load({"small"}), "x");
  EXPECT_EQ(cache.load({"large"}), std::nullopt);
}

TEST_F(CacheTest, EvictsTheLeftoversOfAKilledRunButNoForeignFile) {
  const std::string leftover = join_path(folder, std::string(64, 'a') + ".123.tmp");
  const std::string foreign = join_path(folder, "notes.txt");
  for (const std::string& path : {leftover, foreign}) write_bytes(path, std::string(4000, 'x'));
  Cache(folder, 3500).store({"a"}, "x");
  EXPECT_FALSE(is_file(leftover));
  EXPECT_TRUE(is_file(foreign));
}

}  // namespace
}  // namespace varve

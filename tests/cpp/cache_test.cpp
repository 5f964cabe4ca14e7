#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "cache/bundle.hpp"
#include "cache/store.hpp"
#include "support/log.hpp"

namespace kokkos_jit::cache {
namespace {

Fields sample(const std::string& product) {
  Fields fields;
  fields.add("product", product);
  fields.add_all("input", {"", std::string("a\0b", 3)});
  return fields;
}

bool any(const Fields& /*entry*/) { return true; }

class StoreTest : public testing::Test {
 protected:
  StoreTest() : root(testing::TempDir() + "kokkos-jit-XXXXXX") {
    mkdtemp(root.data());
    log::set_level(log::Level::off);
  }
  ~StoreTest() override { std::filesystem::remove_all(root); }

  void put(const std::string& folder, const std::string& product) const {
    Store({root + folder, Folder::Trust::chosen, {}}).publish(key, seal(key, sample(product)));
  }

  std::string root;
  Key key = Digest::of("key");
};

TEST(Digest, IsMurmurHash3) {
  EXPECT_EQ(Digest::of("").hex(), std::string(32, '0'));
  EXPECT_EQ(Digest::of("The quick brown fox jumps over the lazy dog").hex(),
            "6c1b07bc7bbc4be347939ac4a93c437a");
  EXPECT_EQ(Digest::from_hex(Digest::of("x").hex()), Digest::of("x"));
}

TEST(Entry, GivesBackItsFields) {
  const Fields fields = unseal(Key(), seal(Key(), sample("code")));
  EXPECT_EQ(fields["product"], "code");
  EXPECT_EQ(fields.all("input"), sample("").all("input"));
  EXPECT_EQ(fields["absent"], "");
}

TEST(Entry, RefusesEveryCutAndEveryFlippedBit) {
  const std::string sealed = seal(Key(), sample("code"));
  for (size_t at = 0; at < sealed.size(); ++at) {
    EXPECT_THROW(unseal(Key(), sealed.substr(0, at)), Damaged);
    for (int bit = 0; bit < 8; ++bit) {
      std::string garbled = sealed;
      garbled[at] = static_cast<char>(garbled[at] ^ (1 << bit));
      EXPECT_THROW(unseal(Key(), garbled), Damaged);
    }
  }
}

TEST(Fields, DecodeOnlyWhatTheyWouldEncode) {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string bytes = sample("code").encode();
    bytes[random() % bytes.size()] = static_cast<char>(random());
    bytes.resize(bytes.size() - (random() % 2));
    try {
      EXPECT_EQ(Fields::decode(bytes).encode(), bytes);
    } catch (const Damaged& damage) {
      EXPECT_STREQ(damage.what(), "a field runs past the end");
    }
  }
}

TEST_F(StoreTest, TakesTheFirstAcceptableLayer) {
  put("/top", "top");
  put("/below", "below");
  Store store({root + "/top", Folder::Trust::chosen, {root + "/absent", root + "/below"}});
  EXPECT_EQ(store.find(key, any).value_or(Fields())["product"], "top");
  const auto not_top = [](const Fields& entry) { return entry["product"] != "top"; };
  EXPECT_EQ(store.find(key, not_top).value_or(Fields())["product"], "below");
  EXPECT_FALSE(store.find(Key(), any));
}

TEST(Bundle, AMutatedOneGivesItsEntriesExactlyOrIsRefused) {
  std::map<Key, std::string> sealed;
  for (const char* name : {"a", "b", "c"})
    sealed[Digest::of(name)] = seal(Digest::of(name), sample(name));
  const std::string whole = Bundle::encode(sealed);
  std::mt19937 random(2);
  for (int round = 0; round < 20'000; ++round) {
    std::string bytes = whole;
    for (auto edits = random() % 4; edits > 0; --edits)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    if (random() % 8 == 0) bytes.resize(random() % (2 * bytes.size()));
    try {
      Bundle bundle(File::in_memory("bundle", bytes), "bundle");
      for (const auto& [entry_key, entry] : sealed)
        unseal(entry_key, bundle.read(entry_key).value_or(""));
      EXPECT_EQ(bytes, whole);
    } catch (const Damaged&) {
      EXPECT_NE(bytes, whole);
    }
  }
}

TEST_F(StoreTest, ALockExcludesUntilItsEnd) {
  Store store({root, Folder::Trust::chosen, {}});
  Lock second = store.lock(key);
  {
    Lock first = store.lock(key);
    ASSERT_TRUE(first.try_acquire());
    EXPECT_FALSE(second.try_acquire());
  }
  EXPECT_TRUE(second.try_acquire());
}

}  // namespace
}  // namespace kokkos_jit::cache

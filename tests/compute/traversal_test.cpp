#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <random>
#include <tuple>

#include "common/devices.h"
#include "compute/traversal/group_tree.h"
#include "drawing/kernels/jobs.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf::testing {
namespace {

constexpr float kBinWidth = 64;
constexpr float kBinHeight = 16;
constexpr int kColumnCount = 19;
constexpr int kRowCount = 21;

struct ItemBounds {
  Rect rect{std::numeric_limits<float>::infinity(), std::numeric_limits<float>::infinity(),
            -std::numeric_limits<float>::infinity(), -std::numeric_limits<float>::infinity()};

  void add(const ItemBounds& other) {
    rect = {std::min(rect.left, other.rect.left), std::min(rect.top, other.rect.top),
            std::max(rect.right, other.rect.right), std::max(rect.bottom, other.rect.bottom)};
  }
  ItemBounds translate(float x, float y) const {
    return {{rect.left + x, rect.top + y, rect.right + x, rect.bottom + y}};
  }
};

using Entry = std::tuple<ItemRef, double, double>;
using Bins = std::vector<std::vector<Entry>>;

/// Lists of leaves and of translated earlier lists, stored both in source form and as a `GroupTree`.
class TestGraph {
 public:
  explicit TestGraph(int subgroup_width) : tree(subgroup_width) {}

  struct Child {
    ItemBounds item_bounds;
    int list = -1;
    float x = 0, y = 0;
  };

  /// The last list added is the root.
  void add_list(const std::vector<Child>& children, std::uint32_t max_flat_count) {
    std::vector<GroupTree<ItemBounds>::Item> items;
    for (const Child& child : children) {
      if (child.list < 0) {
        items.push_back({child.item_bounds, get_leaf_id(source_lists_.size(), items.size())});
      } else {
        const auto& list = lists[child.list];
        items.push_back({list.bounds.translate(child.x, child.y), tree.add_group(list, child.x, child.y)});
      }
    }
    source_lists_.push_back(children);
    lists.push_back(tree.add_list(items, max_flat_count));
  }

  /// The reference implementation: tests every leaf against every bin.
  void traverse_recursively(std::size_t list, float x, float y, Bins& bins) const {
    for (std::size_t i = 0; i < source_lists_[list].size(); ++i) {
      const Child& child = source_lists_[list][i];
      if (child.list >= 0) {
        traverse_recursively(child.list, x + child.x, y + child.y, bins);
        continue;
      }
      const Rect rect = child.item_bounds.translate(x, y).rect;
      for (int bin = 0; bin < kColumnCount * kRowCount; ++bin) {
        const auto [row, column] = std::div(bin, kColumnCount);
        const float left = static_cast<float>(column) * kBinWidth;
        const float top = static_cast<float>(row) * kBinHeight;
        if (rect.right >= left && rect.left < left + kBinWidth && rect.bottom >= top && rect.top < top + kBinHeight) {
          bins[bin].emplace_back(get_leaf_id(list, i), x, y);
        }
      }
    }
  }

  GroupTree<ItemBounds> tree;
  std::vector<GroupTree<ItemBounds>::List> lists;

 private:
  static ItemRef get_leaf_id(std::size_t list, std::size_t child) { return static_cast<ItemRef>(list * 10000 + child); }

  std::vector<std::vector<Child>> source_lists_;
};

class Traversal : public DeviceTest {
 protected:
  template <class T>
  T* upload(const std::vector<T>& values) {
    const auto array = SharedArray<T>::copy_from(values);
    std::byte* memory = memory_.emplace_back(device_->allocate(array.get_padded_byte_count(), false)).get();
    device_->upload(memory, array.data(), array.get_padded_byte_count());
    return reinterpret_cast<T*>(memory);
  }

  template <class T>
  std::vector<T> download(std::size_t allocation_index, std::size_t count) {
    const auto* values = reinterpret_cast<const T*>(device_->fetch(memory_[allocation_index], count * sizeof(T)));
    return {values, values + count};
  }

  Bins run_kernel(const TestGraph& graph, int subgroup_width, std::uint32_t range_count) {
    device_ = open_device();
    const auto upload_coordinate = [&](float Rect::* member) {
      std::vector<float> values;
      for (const ItemBounds& item_bounds : graph.tree.get_bounds()) values.push_back(item_bounds.rect.*member);
      return upload(values);
    };
    const auto& root = graph.lists.back();
    const std::size_t list_count = std::size_t{kColumnCount} * kRowCount * range_count;
    kerf::Traversal job{{upload_coordinate(&Rect::left), upload_coordinate(&Rect::top), upload_coordinate(&Rect::right),
                         upload_coordinate(&Rect::bottom)},
                        upload(graph.tree.get_refs()),
                        upload(graph.tree.get_groups()),
                        {root.first_item, root.count, 0, 0},
                        root.depth,
                        subgroup_width,
                        kColumnCount,
                        kRowCount,
                        kBinWidth,
                        kBinHeight,
                        range_count};
    job.stacks = {upload(std::vector<std::byte>(1 << 20)), 1 << 20};
    std::uint32_t* work_counters = upload(std::vector<std::uint32_t>(2));
    job.cursors = upload(std::vector<std::uint32_t>(list_count));
    device_->run<DrawingJob>(CountItemsJob{{work_counters, job.get_work_item_count()}, job});

    std::vector<std::uint32_t> starts = download<std::uint32_t>(memory_.size() - 1, list_count);
    starts.push_back(0);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    job.cursors = upload(starts);
    device_->run<DrawingJob>(ListDrawsJob{
        {work_counters + 1, job.get_work_item_count()}, job, upload(std::vector<DrawInstance>(starts.back()))});
    const std::vector<DrawInstance> output = download<DrawInstance>(memory_.size() - 1, starts.back());
    memory_.clear();

    Bins bins(kColumnCount * kRowCount);
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      for (std::uint32_t i = starts[bin * range_count]; i < starts[(bin + 1) * range_count]; ++i) {
        bins[bin].emplace_back(output[i].object, output[i].x, output[i].y);
      }
    }
    return bins;
  }

  void expect_matches_reference(const TestGraph& graph, int subgroup_width, std::uint32_t range_count) {
    Bins expected(kColumnCount * kRowCount);
    graph.traverse_recursively(graph.lists.size() - 1, 0, 0, expected);
    ASSERT_TRUE(std::ranges::any_of(expected, [](const auto& bin) { return !bin.empty(); }));
    EXPECT_TRUE(run_kernel(graph, subgroup_width, range_count) == expected)
        << "subgroup width " << subgroup_width << ", " << range_count << " ranges";
  }

 private:
  std::unique_ptr<Device> device_;
  std::vector<DeviceMemory> memory_;
};

TEST_P(Traversal, MatchesRecursiveReferenceOnRandomGraphs) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    // Integer coordinates add exactly, and often fall on the edge of a bin.
    const auto uniform_int = [&](int low, int high) {
      return static_cast<float>(low + static_cast<int>(random() % (high - low)));
    };
    const int subgroup_width = seed % 2 == 0 ? 32 : 64;
    TestGraph graph(subgroup_width);
    for (int list = 0; list < 6; ++list) {
      std::vector<TestGraph::Child> children(std::array{0, 1, 31, 32, 33, 64, 65, 150}[list == 5 ? 7 : random() % 8]);
      for (TestGraph::Child& child : children) {
        const float max_extent = random() % 16 == 0 ? 100000 : 40;
        const float x = uniform_int(-100, 1300);
        const float y = uniform_int(-50, 400);
        child = {{{x - uniform_int(0, static_cast<int>(max_extent)), y, x + uniform_int(0, 90),
                   y + uniform_int(0, static_cast<int>(max_extent))}}};
        if (list > 0 && random() % 24 == 0)
          child = {{}, static_cast<int>(random() % list), uniform_int(-300, 300), uniform_int(-90, 90)};
      }
      graph.add_list(children, seed % 3 == 0 ? 1000 : 0);
    }
    SCOPED_TRACE(seed);
    expect_matches_reference(graph, subgroup_width, 1 + seed % 5);
  }
}

TEST_P(Traversal, TraversesDeepAndWideGraphs) {
  for (const int subgroup_width : {32, 64}) {
    TestGraph deep(subgroup_width);
    const TestGraph::Child small_leaf{{{3, 3, 5, 5}}};
    deep.add_list({small_leaf}, 0);
    for (int level = 0; level < 1000; ++level) deep.add_list({small_leaf, {{}, level, 1, 0.25F}, small_leaf}, 0);
    expect_matches_reference(deep, subgroup_width, 2);

    TestGraph wide(subgroup_width);
    wide.add_list({small_leaf}, 0);
    std::vector<TestGraph::Child> markers(9000);
    for (int i = 0; i < 9000; ++i) markers[i] = {{}, 0, static_cast<float>(i * 37 % 1250), static_cast<float>(i % 340)};
    wide.add_list(markers, 0);
    expect_matches_reference(wide, subgroup_width, 3);
  }
}

KERF_TEST_ON_EACH_DEVICE(Traversal);

}  // namespace
}  // namespace kerf::testing
